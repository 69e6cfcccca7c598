// ccache:disable, since it does not know that the result depends on the embedded files.
#include "http/console.h"

#include <algorithm>
#include <array>

#pragma clang diagnostic ignored "-Wc23-extensions"

namespace howdah::http {
namespace {

// clang-format off
constexpr unsigned char index_html[] = {
#embed "console/index.html"
};
constexpr unsigned char console_css[] = {
#embed "console/console.css"
};
constexpr unsigned char icon_svg[] = {
#embed "console/icon.svg"
};
constexpr unsigned char main_js[] = {
#embed "console/main.js"
};
constexpr unsigned char server_js[] = {
#embed "console/server.js"
};
constexpr unsigned char dom_js[] = {
#embed "console/dom.js"
};
constexpr unsigned char editor_js[] = {
#embed "console/editor.js"
};
constexpr unsigned char statements_js[] = {
#embed "console/statements.js"
};
constexpr unsigned char schema_js[] = {
#embed "console/schema.js"
};
constexpr unsigned char results_js[] = {
#embed "console/results.js"
};
constexpr unsigned char grid_js[] = {
#embed "console/grid.js"
};
constexpr unsigned char chart_js[] = {
#embed "console/chart.js"
};
constexpr unsigned char activity_js[] = {
#embed "console/activity.js"
};
constexpr unsigned char upload_js[] = {
#embed "console/upload.js"
};

// From Debian's libjs-codemirror.
constexpr unsigned char codemirror_js[] = {
#embed "/usr/share/javascript/codemirror/lib/codemirror.js"
};
constexpr unsigned char codemirror_css[] = {
#embed "/usr/share/javascript/codemirror/lib/codemirror.css"
};
constexpr unsigned char sql_js[] = {
#embed "/usr/share/javascript/codemirror/mode/sql/sql.js"
};
constexpr unsigned char show_hint_js[] = {
#embed "/usr/share/javascript/codemirror/addon/hint/show-hint.js"
};
constexpr unsigned char show_hint_css[] = {
#embed "/usr/share/javascript/codemirror/addon/hint/show-hint.css"
};
constexpr unsigned char matchbrackets_js[] = {
#embed "/usr/share/javascript/codemirror/addon/edit/matchbrackets.js"
};
constexpr unsigned char comment_js[] = {
#embed "/usr/share/javascript/codemirror/addon/comment/comment.js"
};
// clang-format on

constexpr auto files = std::to_array<ConsoleFile>({
    {"index.html", index_html},
    {"console.css", console_css},
    {"icon.svg", icon_svg},
    {"main.js", main_js},
    {"server.js", server_js},
    {"dom.js", dom_js},
    {"editor.js", editor_js},
    {"statements.js", statements_js},
    {"schema.js", schema_js},
    {"results.js", results_js},
    {"grid.js", grid_js},
    {"chart.js", chart_js},
    {"activity.js", activity_js},
    {"upload.js", upload_js},
    {"codemirror.js", codemirror_js},
    {"codemirror.css", codemirror_css},
    {"sql.js", sql_js},
    {"show-hint.js", show_hint_js},
    {"show-hint.css", show_hint_css},
    {"matchbrackets.js", matchbrackets_js},
    {"comment.js", comment_js},
});

/// The page runs only its own scripts, reaches only its own server, and cannot be framed.
constexpr std::string_view security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string_view content_type_of(std::string_view name) {
    if (name.ends_with(".js")) {
        return "text/javascript; charset=UTF-8";
    }
    if (name.ends_with(".css")) {
        return "text/css; charset=UTF-8";
    }
    return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=UTF-8";
}

}  // namespace

const ConsoleFile* find_console_file(const Exchange& exchange) {
    constexpr std::string_view folder = "/console/";
    std::string_view target = exchange.target();
    const bool is_browser = exchange.header("Accept").value_or("").starts_with("text/html");
    if (target == "/play" || (target == "/" && is_browser)) {
        target = "/console/index.html";
    }
    if (exchange.method() != "GET" || !target.starts_with(folder)) {
        return nullptr;
    }
    const auto* found = std::ranges::find(files, target.substr(folder.size()), &ConsoleFile::name);
    return found == files.end() ? nullptr : found;
}

void write_console_file(const ConsoleFile& file, Exchange& exchange) {
    exchange.set_header("Content-Type", content_type_of(file.name));
    exchange.set_header("Content-Security-Policy", security_policy);
    exchange.set_header("Cache-Control", "no-cache");
    exchange.write({reinterpret_cast<const char*>(file.bytes.data()), file.bytes.size()});
}

}  // namespace howdah::http
