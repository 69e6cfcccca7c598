// Input formats: choices of a format, of the columns and of how the stream is cut, then the data.
#include "formats/formats.h"

#include "core/settings.h"
#include "exec/format_options.h"
#include "formats/format_detection.h"
#include "formats/inference.h"
#include "formats/segment_reader.h"
#include "tests/fuzz/target.h"

namespace howdah::fuzz {
namespace {

constexpr auto formats = std::to_array<std::string_view>(
    {"CSV", "CSVWithNames", "TSV", "TSVWithNamesAndTypes", "TSVRaw", "JSONEachRow",
     "JSONCompactEachRowWithNamesAndTypes", "JSON", "JSONCompact", "Values", "RowBinary", "RowBinaryWithNamesAndTypes",
     "RowBinaryWithDefaults", "Native", "Parquet", copy_text_format, copy_csv_format, copy_binary_format});

const std::vector<Type>& types = all_types();
/// The choices of columns that follow those of `types`.
const std::size_t inferred = types.size();
const std::size_t detected = types.size() + 1;

Schema columns_with(const Type& type) {
    return {{"a", type}, {"b", Type(TypeId::int32).nullable()}};
}

FormatOptions plain_options() {
    Settings settings;
    settings.set("max_threads", "1");
    settings.set("output_format_parquet_compression_method", "none");
    return format_options_for(settings);
}

std::string written(std::string_view format, const Type& type) {
    constexpr std::size_t rows = 5;
    const Schema columns = columns_with(type);
    const auto output = open_output_format(format, columns, plain_options());
    FormattedRows out;
    output->begin(out);
    output->write({{sample_of(type, rows), sample_of(columns[1].type, rows)}, rows}, out);
    output->end(out);
    return std::move(out.bytes);
}

ByteSource in_pieces(std::string_view bytes, std::size_t piece) {
    return [=]() mutable {
        const std::string_view next = bytes.substr(0, piece);
        bytes.remove_prefix(next.size());
        return next.empty() ? std::nullopt : std::optional(next);
    };
}

/// As for a file, which also changes how the data is then read.
Schema infer_columns(std::string_view format, const ByteSource& stream, FormatOptions& options) {
    options.origin = FormatOptions::Origin::file;
    options.is_inferred = true;
    Inference inference(options);
    infer_from(format, stream, inference);
    InferredColumns found = inference.finish();
    options.day_order = found.day_order;
    return std::move(found.columns);
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds;
    for (std::size_t format = 0; format < formats.size(); ++format) {
        for (std::size_t type = 0; type < types.size(); ++type) {
            is_accepted([&] {
                const std::string data = written(formats[format], types[type]);
                seeds.push_back(choices({format, type, 255}) + data);
                seeds.push_back(choices({format, type % 4 == 0 ? detected : inferred, 4}) + data);
            });
        }
    }
    return seeds;
}

void try_input(std::string_view input) {
    static const FormatOptions plain = plain_options();
    FormatOptions options = plain;
    std::string format(formats[take_choice(input, formats.size())]);
    const std::size_t type = take_choice(input, detected + 1);
    const std::size_t cut = take_choice(input);
    const ByteSource stream = in_pieces(input, 1 + cut * cut);
    if (type == detected) {
        format = detect_format("data", ByteSource(stream), options).name;
    }
    const Schema columns = type < inferred ? columns_with(types[type]) : infer_columns(format, stream, options);
    const auto reader = open_input_format(format, columns, options);
    for (SegmentReader segments(*reader, stream); const std::optional<Segment> segment = segments.next();) {
        reader->row_starts(*segment);
        std::ranges::for_each(reader->parse(*segment).columns, touch);
    }
}

}  // namespace howdah::fuzz
