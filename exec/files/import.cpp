// The files are read here, and travel as Native. So a server needs no access to them.
#include "exec/files/import.h"

#include <algorithm>
#include <numeric>

#include "core/ascii.h"
#include "exec/files/file_table.h"
#include "exec/format_options.h"
#include "exec/operators/cursor.h"
#include "exec/query_context.h"
#include "formats/column_names.h"
#include "formats/format_detection.h"
#include "formats/formats.h"
#include "sql/printer.h"

namespace howdah {
namespace {

/// `Sales 2024.csv.gz` gives `sales_2024`.
std::string table_name_for(const Path& file) {
    const Path plain = codec_of_name(file) == StreamCodec::none ? file : file.stem();
    std::string name;
    for (const char c : plain.stem().string()) {
        if (is_ascii_letter(c) || is_ascii_digit(c) || static_cast<unsigned char>(c) >= 0x80) {
            name += ascii_lower(c);
        } else if (!name.empty() && !name.ends_with('_')) {
            name += '_';
        }
    }
    name.erase(name.find_last_not_of('_') + 1);
    return name.empty() ? "imported" : is_ascii_digit(name[0]) ? "t_" + name : name;
}

std::string list_of(const Schema& columns, bool with_types) {
    std::string list;
    for (const auto& [name, type] : columns) {
        list += (list.empty() ? "" : ", ") + quote_identifier(name) + (with_types ? " " + type.name() : "");
    }
    return list;
}

/// A key of JSON may be empty, but not the name of a table's column.
Schema with_names(Schema columns) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].name.empty()) {
            std::string name = name_by_position(i);
            while (std::ranges::count(columns, name, &NamedType::name) > 0) {
                name += "_2";
            }
            columns[i].name = std::move(name);
        }
    }
    return columns;
}

class Import {
public:
    Import(ImportTarget& target, const ImportRequest& request)
        : target_(target),
          request_(request),
          options_(format_options_for(request.settings)),
          report_{.table = request.table.empty() ? table_name_for(request.files[0]) : request.table},
          quoted_table_(quote_identifier(report_.table)) {
        context_.settings = request.settings;
    }

    /// Tries the first write without rows, and takes it back.
    void check() {
        find_table();
        target_.run("BEGIN", {});
        try {
            target_.run(report_.is_new ? creation({{"c1", TypeId::string}})
                                       : fmt::format("INSERT INTO {} FORMAT Native", quoted_table_),
                        [] { return std::optional<std::string_view>(); });
        } catch (const Error&) {
            target_.run("ROLLBACK", {});
            throw;
        }
        target_.run("ROLLBACK", {});
    }

    ImportReport run() {
        find_table();
        FileTable files(request_.files, {}, {.format = request_.format}, options_,
                        [&](std::uint64_t done, std::uint64_t all) { show_progress("Inspecting", done, all); });
        report_.notes = files.inferred().notes;
        report_.is_new ? choose_new_columns(files) : match_columns(files);
        if (std::optional<Error> skipped = files.find_bad_rows(context_)) {
            report_.notes.push_back(*std::move(skipped));
        }
        target_.run("BEGIN", {});
        try {
            load(files);
        } catch (const Error&) {
            target_.run("ROLLBACK", {});
            throw;
        }
        target_.run("COMMIT", {});
        return std::move(report_);
    }

private:
    void find_table() {
        report_.is_new = target_.run("EXISTS TABLE " + quoted_table_, {}).at(0).at(0) == "0";
        if (!report_.is_new && request_.table.empty()) {
            throw Error(SqlState::duplicate_table, "table \"{}\" already exists", report_.table)
                .with_hint("Give its name as --table to add the rows to it, or give another name.");
        }
    }

    std::string creation(const Schema& columns) const {
        return fmt::format("CREATE TABLE {} ({}) ENGINE = MergeTree ORDER BY tuple()", quoted_table_,
                           list_of(columns, true));
    }

    void choose_new_columns(FileTable& files) {
        const InferredColumns& inferred = files.inferred();
        report_.columns = inferred.columns;
        for (std::size_t i = 0; i < inferred.has_gaps.size(); ++i) {
            Type& type = report_.columns[i].type;
            type = type.nullable(type.is_nullable() && inferred.has_gaps[i]);
        }
        files.retype(report_.columns);
        report_.columns = with_names(std::move(report_.columns));
    }

    /// The texts are read as the table's types, so that `1.50` stays so in a String.
    void match_columns(FileTable& files) {
        Schema existing;
        for (const std::vector<std::string>& row : target_.run("DESCRIBE TABLE " + quoted_table_, {})) {
            existing.push_back({row.at(0), options_.parse_type(row.at(1))});
        }
        const InferredColumns& inferred = files.inferred();
        Schema read = inferred.columns;
        const Schema named = with_names(read);
        for (std::size_t i = 0; i < read.size(); ++i) {
            const NamedType& column = report_.columns.emplace_back(counterpart(named, i, existing));
            read[i].type = column.type;
            if (i < inferred.has_gaps.size() && inferred.has_gaps[i] && !column.type.is_nullable()) {
                Error note(SqlState::warning,
                           "column \"{}\" is not Nullable, so missing values became the default of {}", column.name,
                           column.type.name());
                report_.notes.push_back(std::move(note));
            }
        }
        files.retype(std::move(read));
    }

    /// By its name or, if the file has no header, by its position.
    const NamedType& counterpart(const Schema& read, std::size_t position, const Schema& existing) const {
        const std::string& name = read[position].name;
        if (const std::optional<std::size_t> found = find_column(existing, name)) {
            return existing[*found];
        }
        if (name == name_by_position(position) && read[0].name == name_by_position(0) &&
            read.size() == existing.size()) {
            return existing[position];
        }
        throw Error(SqlState::undefined_column, "table \"{}\" has no column \"{}\"", report_.table, name)
            .with_hint("Add it with ALTER TABLE {} ADD COLUMN {}.", quoted_table_, list_of({read[position]}, true));
    }

    void load(const FileTable& files) {
        if (report_.is_new) {
            target_.run(creation(report_.columns), {});
        }
        std::vector<std::size_t> positions(report_.columns.size());
        std::iota(positions.begin(), positions.end(), 0);
        const OperatorPointer scan = files.read(std::move(positions), context_);
        Cursor cursor(*scan, context_);
        const std::unique_ptr<OutputFormat> native = open_output_format("Native", report_.columns, options_);
        FormattedRows block;
        target_.run(fmt::format("INSERT INTO {} ({}) FORMAT Native", quoted_table_, list_of(report_.columns, false)),
                    [&]() -> std::optional<std::string_view> {
                        const std::optional<Chunk> chunk = cursor.next();
                        if (!chunk) {
                            return std::nullopt;
                        }
                        block.clear();
                        native->write(*chunk, block);
                        show_progress("Loading", report_.rows += chunk->rows, files.inferred().rows);
                        return block.bytes;
                    });
    }

    void show_progress(std::string_view step, std::uint64_t done, std::uint64_t all) const {
        if (request_.on_progress) {
            request_.on_progress(step, done, all);
        }
    }

    ImportTarget& target_;
    const ImportRequest& request_;
    FormatOptions options_;
    ImportReport report_;
    std::string quoted_table_;
    QueryContext context_;
};

}  // namespace

void check_import(ImportTarget& target, const ImportRequest& request) {
    Import(target, request).check();
}

ImportReport import_files(ImportTarget& target, const ImportRequest& request) {
    return Import(target, request).run();
}

}  // namespace howdah
