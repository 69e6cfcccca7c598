// Pretty and its forms: tables for a terminal. Each chunk is a table of its own, so that a result streams.
#include <memory>

#include "formats/field_writer.h"
#include "formats/output_format.h"

namespace howdah {
namespace {

using Text = std::string_view;

std::size_t width_of_text(Text text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

class PrettyOutput final : public OutputFormat {
public:
    PrettyOutput(Schema schema, const TimeZone* zone) : schema_(std::move(schema)), zone_(zone) {}

    std::string_view content_type() const override { return "text/plain; charset=UTF-8"; }
    void write(const Chunk& chunk, FormattedRows& out) override { write_table(chunk, "", out); }
    void write_totals(const Chunk& totals, FormattedRows& out) override { write_table(totals, "Totals:", out); }
    void write_extremes(const Chunk& extremes, FormattedRows& out) override { write_table(extremes, "Extremes:", out); }

private:
    struct Border {
        Text left;
        Text fill;
        Text middle;
        Text right;
    };

    void write_table(const Chunk& chunk, Text title, FormattedRows& out) {
        if (chunk.rows == 0) {
            return;
        }
        if (!title.empty()) {
            rows_written_ = 0;
            out.bytes += fmt::format("\n{}\n", title);
            out.end_row();
        }
        std::vector<Vector> texts;
        const auto cell = [&](std::size_t i, std::size_t row) {
            return texts[i].is_null(row) ? "ᴺᵁᴸᴸ" : texts[i].string_at(row);
        };
        widths_.clear();
        for (std::size_t i = 0; i < schema_.size(); ++i) {
            texts.push_back(schema_[i].type.is_string() ? chunk.columns[i]
                                                        : to_text(chunk.columns[i], {.zone = zone_}));
            widths_.push_back(width_of_text(schema_[i].name));
            for (std::size_t row = 0; row < chunk.rows; ++row) {
                widths_[i] = std::max(widths_[i], std::min(width_of_text(cell(i, row)), widest_padded_cell));
            }
        }
        const std::string margin(std::to_string(rows_written_ + chunk.rows).size() + 2, ' ');
        write_line(margin, {"┌", "─", "┬", "┐"}, [&](std::size_t i) { return Text(schema_[i].name); }, out);
        for (std::size_t row = 0; row < chunk.rows; ++row) {
            write_line(
                fmt::format("{:>{}}. ", ++rows_written_, margin.size() - 2), {"│", " ", "│", "│"},
                [&](std::size_t i) { return cell(i, row); }, out);
        }
        write_line(margin, {"└", "─", "┴", "┘"}, [](std::size_t /*i*/) { return Text(); }, out);
    }

    template <typename Cell>
    void write_line(Text margin, const Border& border, Cell cell, FormattedRows& out) const {
        const auto fill = [&](std::size_t count) {
            for (; count > 0; --count) {
                out.bytes += border.fill;
            }
        };
        out.bytes += margin;
        for (std::size_t i = 0; i < widths_.size(); ++i) {
            const std::size_t spare = widths_[i] - std::min(widths_[i], width_of_text(cell(i)));
            const std::size_t before = is_aligned_right(schema_[i].type) ? spare : 0;
            out.bytes += i == 0 ? border.left : border.middle;
            fill(1 + before);
            out.bytes += cell(i);
            fill(1 + spare - before);
        }
        out.bytes.append(border.right) += '\n';
        out.end_row();
    }

    static constexpr std::size_t widest_padded_cell = 250;

    Schema schema_;
    const TimeZone* zone_;
    std::vector<std::size_t> widths_;
    std::uint64_t rows_written_ = 0;
};

}  // namespace

std::unique_ptr<OutputFormat> open_pretty_output(const Schema& schema, const FormatOptions& options) {
    return std::make_unique<PrettyOutput>(schema, options.zone);
}

}  // namespace howdah
