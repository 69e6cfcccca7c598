#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "formats/parquet/fields.h"
#include "formats/parquet/run_length.h"
#include "formats/user_file.h"

namespace howdah::parquet {

/// Reads one column chunk, and holds one page of it at a time. Throws data_corrupted.
class ColumnReader {
public:
    /// Requires: the chunk lies within the file.
    ColumnReader(UserFile file, const ColumnChunk& chunk, const Leaf& leaf);

    /// The entries of the next `rows` rows. Strings that are stored as codes into a dictionary stay so.
    LeafEntries read(std::size_t rows);

private:
    /// Goes to the next page of entries. False if there is none.
    bool turn_page();
    PageHeader read_header();
    void open_page(const PageHeader& header, const Buffer& stored);
    void open_values(const PageHeader& header, std::string_view bytes);
    /// How many of the page's next entries belong to the row that has begun, and to `rows` more, which it counts down.
    std::size_t entries_for(std::size_t& rows) const;
    Vector take_values(std::size_t count);

    UserFile file_;
    const Leaf& leaf_;
    PageCodec codec_;
    std::uint64_t offset_;  // Of the next page.
    std::uint64_t end_;
    std::shared_ptr<const Dictionary> dictionary_;

    Buffer page_;
    LeafEntries entries_;  // Of the whole page. It has no values if it has `codes_`.
    std::optional<RunLengthDecoder> codes_;
    std::size_t next_entry_ = 0;
    std::size_t next_value_ = 0;
};

}  // namespace howdah::parquet
