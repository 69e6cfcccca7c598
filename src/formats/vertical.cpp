// Vertical: a numbered block for each row, with a line for each column.
#include <algorithm>
#include <functional>
#include <memory>

#include "formats/format_options.h"
#include "formats/output_format.h"

namespace howdah {
namespace {

std::size_t count_characters(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

class VerticalOutput final : public OutputFormat {
public:
    VerticalOutput(const Schema& schema, const TimeZone* zone) : zone_(zone) {
        std::size_t widest = 0;
        for (const NamedType& column : schema) {
            widest = std::max(widest, count_characters(column.name));
        }
        for (const NamedType& column : schema) {
            labels_.push_back(column.name + ':' + std::string(widest + 1 - count_characters(column.name), ' '));
        }
    }

    std::string_view content_type() const override { return "text/plain; charset=UTF-8"; }

    void write(const Chunk& chunk, FormattedRows& out) override {
        write_blocks(chunk, out, [&](std::size_t /*row*/) { return fmt::format("Row {}:", blocks_written_ + 1); });
    }

    void write_totals(const Chunk& totals, FormattedRows& out) override {
        out.bytes += '\n';
        write_blocks(totals, out, [](std::size_t /*row*/) { return "Totals:"; });
    }

    void write_extremes(const Chunk& extremes, FormattedRows& out) override {
        out.bytes += '\n';
        write_blocks(extremes, out, [](std::size_t row) { return row == 0 ? "Min:" : "Max:"; });
    }

private:
    void write_blocks(const Chunk& chunk, FormattedRows& out,
                      const std::function<std::string(std::size_t row)>& title_of) {
        std::vector<Vector> texts;
        texts.reserve(chunk.columns.size());
        for (const Vector& column : chunk.columns) {
            texts.push_back(column.type().is_string() ? column : to_text(column, {.zone = zone_}));
        }
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            write_heading(title_of(row), out.bytes);
            for (std::size_t i = 0; i < texts.size(); ++i) {
                out.bytes.append(labels_[i]).append(texts[i].is_null(row) ? "ᴺᵁᴸᴸ" : texts[i].string_at(row)) += '\n';
            }
            out.end_row();
        }
    }

    void write_heading(const std::string& title, std::string& out) {
        out += fmt::format("{}{}\n{:─<{}}\n", blocks_written_++ > 0 ? "\n" : "", title, "", title.size());
    }

    const TimeZone* zone_;
    std::vector<std::string> labels_;
    std::uint64_t blocks_written_ = 0;
};

}  // namespace

std::unique_ptr<OutputFormat> open_vertical_output(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<VerticalOutput>(schema, options.zone);
}

}  // namespace howdah
