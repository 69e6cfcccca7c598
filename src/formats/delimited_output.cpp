#include <algorithm>
#include <array>

#include "core/escaping.h"
#include "formats/byte_search.h"
#include "formats/delimited.h"
#include "formats/row_joiner.h"

namespace howdah {
namespace {

class DelimitedOutput final : public OutputFormat {
public:
    DelimitedOutput(const Schema& schema, DelimitedSyntax syntax)
        : syntax_(std::move(syntax)), columns_(columns_in_lines(schema, syntax_)) {
        for (const char c : syntax_.is_csv ? std::string{syntax_.quote, '\n', '\r'} : "\\\b\f\n\r\t\v") {
            is_special_[static_cast<unsigned char>(c)] = true;
        }
        is_special_[static_cast<unsigned char>(syntax_.delimiter)] = true;
    }

    std::string_view content_type() const override {
        return syntax_.is_csv ? "text/csv; charset=UTF-8" : "text/tab-separated-values; charset=UTF-8";
    }

    bool is_stateless() const override { return true; }

    void begin(FormattedRows& out) override {
        if (syntax_.header != Header::none) {
            write_line(out, [&](std::size_t i) { append_text(out.bytes, columns_[i].name); });
        }
        if (syntax_.header == Header::names_and_types) {
            write_line(out, [&](std::size_t i) { append_text(out.bytes, columns_[i].type.name()); });
        }
    }

    void write(const Chunk& chunk, FormattedRows& out) override {
        std::vector<Cells> columns;
        for (const Vector& column : chunk.columns) {
            add_cells(column, columns);
        }
        std::vector<std::string> labels(columns.size(), std::string(1, syntax_.delimiter));
        if (!labels.empty()) {
            labels[0].clear();
        }
        join_rows(columns, chunk.rows, labels, "\n", syntax_.null_text, out);
    }

    void write_totals(const Chunk& totals, FormattedRows& out) override {
        out.bytes += '\n';
        write(totals, out);
    }
    void write_extremes(const Chunk& extremes, FormattedRows& out) override { write_totals(extremes, out); }

private:
    void add_cells(const Vector& values, std::vector<Cells>& columns) const {
        const Type& type = columns_[columns.size()].type;
        if (is_spread(values.type(), syntax_)) {
            const Vector tuples = values.flatten();
            std::ranges::for_each(tuples.fields(), [&](const Vector& field) { add_cells(field, columns); });
        } else if (syntax_.is_postgres()) {
            columns.push_back(escaped(to_text(values.with_type(values.type().marked(type.mark())), syntax_.text)));
        } else {
            // ClickHouse writes a FixedString with its padding, and does not escape a nested value a second time.
            const bool is_verbatim =
                type.is_number() || type.id() == TypeId::interval || (type.is_nested() && !syntax_.is_csv);
            const Vector texts = type.is_string() ? values : to_text(values, syntax_.text);
            const bool is_only_quoted = (type.is_date() || type.is_date_time()) && syntax_.is_csv;
            columns.push_back(is_verbatim      ? Cells{texts.flatten()}
                              : is_only_quoted ? Cells{texts.flatten(), syntax_.quote}
                                               : escaped(texts));
        }
    }

    Cells escaped(const Vector& texts) const {
        const unsigned char quote = syntax_.is_csv ? syntax_.quote : '\'';
        const unsigned char escape = syntax_.is_csv ? syntax_.escape : '\\';
        const unsigned char delimiter = syntax_.is_clickhouse_csv() ? quote : syntax_.delimiter;
        const auto may_be_special = [&](std::string_view text) {
            return has_byte(text, [&](Bytes32 b) { return b < ' ' || b == quote || b == escape || b == delimiter; }) ||
                   (syntax_.is_postgres() && (text == syntax_.null_text || text == "\\."));
        };
        return cells_of(texts, syntax_.is_clickhouse_csv() ? syntax_.quote : '\0', may_be_special,
                        [&](std::string& out, std::size_t row) { append_text(out, texts.string_at(row)); });
    }

    template <typename WriteField>
    void write_line(FormattedRows& out, WriteField write_field) const {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (i > 0) {
                out.bytes += syntax_.delimiter;
            }
            write_field(i);
        }
        out.bytes += '\n';
        out.end_row();
    }

    bool is_special(char c) const { return is_special_[static_cast<unsigned char>(c)]; }

    void append_text(std::string& out, std::string_view text) const {
        if (!syntax_.is_postgres()) {
            syntax_.is_csv ? append_quoted(out, text) : append_with_backslashes(out, text);
            return;
        }
        const bool has_special = std::ranges::any_of(text, [&](char c) { return is_special(c); });
        if (syntax_.is_csv && (has_special || text == syntax_.null_text || (columns_.size() == 1 && text == "\\."))) {
            append_quoted(out, text);
        } else if (has_special) {
            append_with_postgres_escapes(out, text);
        } else {
            out += text;
        }
    }

    void append_quoted(std::string& out, std::string_view text) const {
        out += syntax_.quote;
        std::size_t copied = 0;
        for (std::size_t i = 0; i < text.size(); ++i) {
            if (text[i] == syntax_.quote || text[i] == syntax_.escape) {
                out.append(text, copied, i - copied) += syntax_.escape;
                copied = i;
            }
        }
        out.append(text, copied) += syntax_.quote;
    }

    void append_with_postgres_escapes(std::string& out, std::string_view text) const {
        for (const char c : text) {
            if (!is_special(c)) {
                out += c;
            } else {
                out.append({'\\', c >= '\b' && c <= '\r' ? "btnvfr"[c - '\b'] : c});
            }
        }
    }

    DelimitedSyntax syntax_;
    Schema columns_;
    std::array<bool, 256> is_special_{};  // The bytes that COPY must quote or escape.
};

}  // namespace

std::unique_ptr<OutputFormat> open_delimited_output(const Schema& schema, DelimitedSyntax syntax) {
    return std::make_unique<DelimitedOutput>(schema, std::move(syntax));
}

}  // namespace howdah
