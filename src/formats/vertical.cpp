// Vertical: a numbered block for each row, with a line for each column.
#include <algorithm>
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
        std::vector<Vector> texts;
        texts.reserve(chunk.columns.size());
        for (const Vector& column : chunk.columns) {
            texts.push_back(column.type().is_string() ? column : to_text(column, {.zone = zone_}));
        }
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            write_heading(out.bytes);
            for (std::size_t i = 0; i < texts.size(); ++i) {
                out.bytes.append(labels_[i]).append(texts[i].is_null(row) ? "ᴺᵁᴸᴸ" : texts[i].string_at(row)) += '\n';
            }
            out.end_row();
        }
    }

private:
    void write_heading(std::string& out) {
        const std::string title = fmt::format("Row {}:", ++rows_written_);
        out += fmt::format("{}{}\n{:─<{}}\n", rows_written_ > 1 ? "\n" : "", title, "", title.size());
    }

    const TimeZone* zone_;
    std::vector<std::string> labels_;
    std::uint64_t rows_written_ = 0;
};

}  // namespace

std::unique_ptr<OutputFormat> open_vertical_output(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<VerticalOutput>(schema, options.zone);
}

}  // namespace howdah
