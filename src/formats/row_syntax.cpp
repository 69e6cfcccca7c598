#include "formats/row_syntax.h"

#include "core/escaping.h"

namespace howdah {
namespace {

class LayoutOutput final : public OutputFormat {
public:
    LayoutOutput(RowSyntax layout, Schema schema, FormatOptions options)
        : layout_(std::move(layout)), schema_(std::move(schema)), options_(std::move(options)) {
        layout_.labels.resize(schema_.size());
        for (std::size_t i = 0; i < schema_.size(); ++i) {
            layout_.labels[i].insert(0, i == 0 ? layout_.row_start : layout_.between_fields);
        }
    }

    std::string_view content_type() const override { return layout_.content_type; }

    bool is_stateless() const override {
        return layout_.between_rows.empty() && unfinished_.empty() && !layout_.is_json_document && !schema_.empty();
    }

    void begin(FormattedRows& out) override {
        put(layout_.before_rows, out);
        if (layout_.header != Header::none) {
            write_header([](const NamedType& column) { return column.name; }, out);
        }
        if (layout_.header == Header::names_and_types) {
            write_header([](const NamedType& column) { return column.type.name(); }, out);
        }
    }

    void write(const Chunk& chunk, FormattedRows& out) override {
        const std::vector<FieldWriter> fields = writers_of(chunk, layout_.depth);
        if (is_stateless()) {
            std::vector<Cells> cells(fields.size());
            std::ranges::transform(fields, cells.begin(), &FieldWriter::cells);
            join_rows(cells, chunk.rows, layout_.labels, layout_.row_end, fields[0].null_text(), out);
            return;
        }
        out.bytes += std::exchange(unfinished_, {});
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            if (rows_written_++ > 0 && !layout_.between_rows.empty()) {
                out.bytes += layout_.between_rows;
                out.end_row();
            }
            append_row(fields, row, out.bytes);
            if (layout_.between_rows.empty()) {
                out.end_row();
            }
        }
        hold_back_unfinished(out);
    }

    void write_totals(const Chunk& totals, FormattedRows& out) override {
        if (layout_.is_json_document) {
            summary_ += "\t\"totals\":" + json_member(totals, 0, 1) + ",\n\n";
        } else if (layout_.shows_totals) {
            put("\n", out);
            write(totals, out);
        }
    }

    void write_extremes(const Chunk& extremes, FormattedRows& out) override {
        if (layout_.is_json_document) {
            summary_ += "\t\"extremes\":\n\t{\n\t\t\"min\":" + json_member(extremes, 0, 2) +
                        ",\n\t\t\"max\":" + json_member(extremes, 1, 2) + "\n\t},\n\n";
        } else {
            write_totals(extremes, out);
        }
    }

    void end(FormattedRows& out) override {
        put(layout_.after_rows +
                (layout_.is_json_document ? fmt::format("{}\t\"rows\": {}\n}}\n", summary_, rows_written_) : ""),
            out);
        if (!unfinished_.empty()) {
            out.bytes += unfinished_;
            out.end_row();
        }
    }

private:
    std::vector<FieldWriter> writers_of(const Chunk& chunk, std::size_t depth) const {
        std::vector<FieldWriter> fields;
        fields.reserve(chunk.columns.size());
        for (const Vector& column : chunk.columns) {
            fields.emplace_back(column, layout_.escaping, options_, depth);
        }
        return fields;
    }

    void append_row(const std::vector<FieldWriter>& fields, std::size_t row, std::string& out) const {
        for (std::size_t i = 0; i < fields.size(); ++i) {
            fields[i].append(out += layout_.labels[i], row);
        }
        out += layout_.row_end;
    }

    template <typename TextOf>
    void write_header(TextOf text_of, FormattedRows& out) {
        for (std::size_t i = 0; i < schema_.size(); ++i) {
            put(layout_.labels[i] + escaped(text_of(schema_[i]), layout_.escaping, options_), out);
        }
        put(layout_.row_end + layout_.between_rows, out);
    }

    /// A row as the value of a member that is indented by `depth` tabs, where the rows of `data` have two.
    std::string json_member(const Chunk& chunk, std::size_t row, std::size_t depth) const {
        std::string text = "\n";
        append_row(writers_of(chunk, layout_.depth), row, text);
        if (text.ends_with(']')) {
            return ' ' + text.substr(text.find('['));
        }
        for (std::size_t line = 0; depth == 1 && (line = text.find("\n\t", line)) != std::string::npos;) {
            text.erase(++line, 1);
        }
        return text;
    }

    /// Writes what lies around rows, each line as a row.
    void put(std::string_view text, FormattedRows& out) {
        for (const char byte : text) {
            unfinished_ += byte;
            if (byte == '\n') {
                out.bytes += std::exchange(unfinished_, {});
                out.end_row();
            }
        }
    }

    void hold_back_unfinished(FormattedRows& out) {
        const std::size_t end = out.row_ends.empty() ? 0 : out.row_ends.back();
        unfinished_ = out.bytes.substr(end);
        out.bytes.resize(end);
    }

    RowSyntax layout_;
    Schema schema_;
    FormatOptions options_;
    std::string unfinished_;  // A row whose end is not known until the next one comes, or none does.
    std::string summary_;
    std::uint64_t rows_written_ = 0;
};

template <typename Label>
std::vector<std::string> labels_of(const Schema& schema, Label label) {
    std::vector<std::string> labels(schema.size());
    std::ranges::transform(schema, labels.begin(), label);
    return labels;
}

std::string joined(const std::vector<std::string>& texts, std::string_view separator) {
    std::string all;
    for (const std::string& text : texts) {
        all.append(&text == texts.data() ? "" : separator) += text;
    }
    return all;
}

}  // namespace

std::unique_ptr<OutputFormat> open_layout_output(RowSyntax layout, const Schema& schema, const FormatOptions& options) {
    return std::make_unique<LayoutOutput>(std::move(layout), schema, options);
}

RowSyntax json_lines_layout(const Schema& schema, const FormatOptions& options, JsonRow row, Escaping escaping) {
    if (row == JsonRow::array) {
        return {.escaping = escaping, .row_start = "[", .between_fields = ", ", .row_end = "]\n", .shows_totals = true};
    }
    RowSyntax layout = {
        .escaping = escaping,
        .content_type = "application/x-ndjson; charset=UTF-8",
        .row_start = "{",
        .labels =
            labels_of(schema, [&](const NamedType& column) { return escaped(column.name, escaping, options) + ':'; }),
        .between_fields = ",",
        .row_end = "}\n"};
    if (options.is_on("output_format_json_array_of_rows")) {
        layout.content_type = "application/json; charset=UTF-8";
        layout.before_rows = "[\n";
        layout.row_end = "}";
        layout.between_rows = ",\n";
        layout.after_rows = "\n]\n";
    }
    return layout;
}

RowSyntax json_document_layout(const Schema& schema, const FormatOptions& options, JsonRow row, Escaping escaping) {
    const auto quoted = [&](const std::string& text) { return escaped(text, Escaping::json, options); };
    const auto meta = [&](const NamedType& column) {
        return fmt::format("\t\t{{\n\t\t\t\"name\": {},\n\t\t\t\"type\": {}\n\t\t}}", quoted(column.name),
                           quoted(column.type.name()));
    };
    const bool is_object = row == JsonRow::object;
    return {
        .escaping = escaping,
        .content_type = "application/json; charset=UTF-8",
        .before_rows =
            "{\n\t\"meta\":\n\t[\n" + joined(labels_of(schema, meta), ",\n") + "\n\t],\n\n\t\"data\":\n\t[\n",
        .row_start = is_object ? "\t\t{\n" : "\t\t[",
        .labels = labels_of(
            schema, [&](const NamedType& column) { return is_object ? "\t\t\t" + quoted(column.name) + ": " : ""; }),
        .between_fields = is_object ? ",\n" : ", ",
        .row_end = is_object ? "\n\t\t}" : "]",
        .between_rows = ",\n",
        .after_rows = "\n\t],\n\n",
        .is_json_document = true,
        .depth = is_object && options.is_on("output_format_json_pretty_print") ? 3U : 0U};
}

RowSyntax values_layout(const Schema& /*schema*/, const FormatOptions& /*options*/) {
    return {
        .escaping = Escaping::literal, .row_start = "(", .between_fields = ",", .row_end = ")", .between_rows = ","};
}

RowSyntax sql_insert_layout(const Schema& schema, const FormatOptions& options) {
    const std::string names = joined(
        labels_of(schema, [](const NamedType& column) { return quote_with_backslashes(column.name, '`'); }), ", ");
    return {.escaping = Escaping::literal,
            .before_rows = fmt::format("INSERT INTO {} ({}) VALUES ",
                                       options.setting("output_format_sql_insert_table_name"), names),
            .row_start = "(",
            .between_fields = ", ",
            .row_end = ")",
            .between_rows = ", ",
            .after_rows = ";\n"};
}

RowSyntax tskv_layout(const Schema& schema, const FormatOptions& /*options*/) {
    const auto label = [](const NamedType& column) {
        std::string text;
        append_with_backslashes(text, column.name, '=');
        return text + '=';
    };
    return {.escaping = Escaping::backslashes,
            .labels = labels_of(schema, label),
            .between_fields = "\t",
            .shows_totals = true};
}

RowSyntax markdown_layout(const Schema& schema, const FormatOptions& options) {
    const auto name = [&](const NamedType& column) { return escaped(column.name, Escaping::backslashes, options); };
    const auto alignment = [](const NamedType& column) { return is_aligned_right(column.type) ? "-:" : ":-"; };
    return {.escaping = options.is_on("output_format_markdown_escape_special_characters") ? Escaping::markdown
                                                                                          : Escaping::backslashes,
            .before_rows = fmt::format("| {} |\n|{}|\n", joined(labels_of(schema, name), " | "),
                                       joined(labels_of(schema, alignment), "|")),
            .row_start = "| ",
            .between_fields = " | ",
            .row_end = " |\n"};
}

RowSyntax raw_layout(const Schema& /*schema*/, const FormatOptions& /*options*/) {
    return {.content_type = "text/tab-separated-values; charset=UTF-8", .between_fields = "\t", .shows_totals = true};
}

RowSyntax blob_layout(const Schema& schema, const FormatOptions& /*options*/) {
    if (schema.size() != 1 || !schema[0].type.is_string()) {
        throw Error(SqlState::feature_not_supported, "format RawBLOB takes one column of strings");
    }
    return {.row_end = ""};
}

RowSyntax custom_layout(const Schema& /*schema*/, const FormatOptions& options) {
    constexpr auto rules = std::to_array<std::pair<std::string_view, Escaping>>({{"Raw", Escaping::raw},
                                                                                 {"Escaped", Escaping::backslashes},
                                                                                 {"CSV", Escaping::csv},
                                                                                 {"Quoted", Escaping::literal},
                                                                                 {"JSON", Escaping::json}});
    const auto text = [&](std::string_view place) {
        return options.setting(fmt::format("format_custom_{}_delimiter", place));
    };
    const std::string name = options.setting("format_custom_escaping_rule");
    const auto* rule = std::ranges::find_if(rules, [&](const auto& each) { return each.first == name; });
    if (rule == rules.end()) {
        throw Error(SqlState::feature_not_supported, "the escaping rule {} is not supported", quote_for_message(name))
            .with_hint("The rules are Escaped, Quoted, CSV, JSON and Raw.");
    }
    return {.escaping = rule->second,
            .before_rows = text("result_before"),
            .row_start = text("row_before"),
            .between_fields = text("field"),
            .row_end = text("row_after"),
            .between_rows = text("row_between"),
            .after_rows = text("result_after")};
}

}  // namespace howdah
