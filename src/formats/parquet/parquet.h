// Parquet, for the rest of the program.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "formats/format_options.h"
#include "formats/input_format.h"
#include "formats/output_format.h"
#include "formats/user_file.h"

namespace howdah {

/// A file whose footer has been read. Thread-safe. Damage, wherever it is met, throws bad_copy_file_format.
class ParquetFile {
public:
    explicit ParquetFile(UserFile file);

    Schema columns() const;
    std::uint64_t rows() const;
    std::size_t row_groups() const;

    /// Two integers or strings between which all values of a row group's column lie, but for NULLs, if the file tells.
    std::optional<std::pair<Value, Value>> bounds(std::size_t row_group, const NamedType& column) const;

    /// Gives the chunks of one row group, and then nothing. `wanted` are found by name, and converted to their types.
    /// One that the file lacks is a constant of its type's default.
    std::function<std::optional<Chunk>()> read(std::size_t row_group, const Schema& wanted,
                                               const FormatOptions& options) const;

private:
    struct Contents;
    class RowGroupReader;

    std::shared_ptr<const Contents> contents_;
};

/// Its splitter gives nothing until the stream has ended, since the footer comes last.
std::unique_ptr<InputFormat> open_parquet_input(const Schema& schema, const FormatOptions& options);
std::unique_ptr<OutputFormat> open_parquet_output(const Schema& schema, const FormatOptions& options);

}  // namespace howdah
