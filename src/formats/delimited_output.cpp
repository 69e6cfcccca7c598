#include <algorithm>
#include <array>

#include "core/escaping.h"
#include "formats/delimited.h"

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

    void begin(FormattedRows& out) override {
        if (syntax_.header != Header::none) {
            write_line(out, [&](std::size_t i) { append_text(out.bytes, columns_[i].name); });
        }
        if (syntax_.header == Header::names_and_types) {
            write_line(out, [&](std::size_t i) { append_text(out.bytes, columns_[i].type.name()); });
        }
    }

    void write(const Chunk& chunk, FormattedRows& out) override {
        std::vector<TextColumn> columns;
        for (const Vector& column : chunk.columns) {
            add_texts(column, columns);
        }
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            write_line(out, [&](std::size_t i) {
                if (columns[i].texts.is_null(row)) {
                    out.bytes += syntax_.null_text;
                } else if (columns[i].is_verbatim) {
                    out.bytes += columns[i].texts.string_at(row);
                } else {
                    append_text(out.bytes, columns[i].texts.string_at(row));
                }
            });
        }
    }

    void write_totals(const Chunk& totals, FormattedRows& out) override {
        out.bytes += '\n';
        write(totals, out);
    }
    void write_extremes(const Chunk& extremes, FormattedRows& out) override { write_totals(extremes, out); }

private:
    struct TextColumn {
        Vector texts;
        bool is_verbatim;
    };

    void add_texts(const Vector& values, std::vector<TextColumn>& columns) const {
        const Type& type = columns_[columns.size()].type;
        if (is_spread(values.type(), syntax_)) {
            const Vector tuples = values.flatten();
            std::ranges::for_each(tuples.fields(), [&](const Vector& field) { add_texts(field, columns); });
        } else if (syntax_.is_postgres()) {
            columns.push_back({to_text(values.with_type(values.type().marked(type.mark())), syntax_.text), false});
        } else {
            // ClickHouse writes a FixedString with its padding, and does not escape a nested value a second time.
            const bool is_verbatim =
                type.is_number() || type.id() == TypeId::interval || (type.is_nested() && !syntax_.is_csv);
            columns.push_back({type.is_string() ? values : to_text(values, syntax_.text), is_verbatim});
        }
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
