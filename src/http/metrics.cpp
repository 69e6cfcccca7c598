#include "http/metrics.h"

#include <boost/algorithm/string/replace.hpp>

#include "http/statement.h"

namespace howdah::http {
namespace {

std::string escaped(std::string text) {
    boost::replace_all(text, "\\", "\\\\");
    boost::replace_all(text, "\"", "\\\"");
    boost::replace_all(text, "\n", "\\n");
    return text;
}

std::string labels_text(const Value& labels) {
    std::string text;
    for (const Value& label : labels.as_list()) {
        const Value::List& pair = label.as_list();
        text += fmt::format("{}{}=\"{}\"", text.empty() ? '{' : ',', pair[0].as_string(), escaped(pair[1].as_string()));
    }
    return text.empty() ? text : text + '}';
}

}  // namespace

void write_metrics(Session& session, Response& response) {
    ExchangeClient client(response, [] { return std::nullopt; });
    const auto statements = session.parse("SELECT metric, labels, value, kind, description FROM system.metrics");
    const std::unique_ptr<Result> result = session.execute(statements.front(), {}, client);
    response.exchange().set_header("Content-Type", "text/plain; version=0.0.4; charset=UTF-8");
    std::string announced;
    while (const std::optional<Chunk> rows = result->next()) {
        const std::vector<Vector>& columns = rows->columns;
        for (std::size_t row = 0; row < rows->rows; ++row) {
            const std::string_view metric = columns[0].string_at(row);
            const std::string_view kind = columns[3].string_at(row);
            // A histogram's samples end in _bucket, _sum and _count.
            const std::string_view family = kind == "histogram" ? metric.substr(0, metric.rfind('_')) : metric;
            if (std::exchange(announced, family) != family) {
                response.write(fmt::format("# HELP howdah_{0} {1}\n# TYPE howdah_{0} {2}\n", family,
                                           columns[4].string_at(row), kind));
            }
            response.write(fmt::format("howdah_{}{} {}\n", metric, labels_text(columns[1].value_at(row)),
                                       columns[2].value_at(row).as_real()));
        }
    }
}

}  // namespace howdah::http
