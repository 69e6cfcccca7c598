#pragma once
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "formats/parquet/fields.h"
#include "formats/parquet/run_length.h"
#include "formats/user_file.h"

namespace howdah::parquet {

/// How far a reader unpacks pages before it needs them, so that idle threads can help.
struct ReadAhead {
    std::size_t bytes = 0;
    std::size_t threads = 1;
};

/// Reads one column chunk, and holds a few pages of it at a time. Throws data_corrupted.
class ColumnReader {
public:
    /// Requires: the chunk lies within the file.
    ColumnReader(UserFile file, const ColumnChunk& chunk, const Leaf& leaf, ReadAhead ahead);

    /// The entries of the next `rows` rows. Strings that are stored as codes into a dictionary stay so.
    LeafEntries read(std::size_t rows);

private:
    struct Page {
        PageHeader header;
        std::uint64_t offset = 0;
        Buffer stored;
        std::string_view levels;  // In `stored`. Only the second version of data pages keeps them apart.
        Buffer unpacked;
        std::string_view body;  // In `unpacked`.
    };

    /// Goes to the next page of entries. False if there is none.
    bool turn_page();
    PageHeader read_header();
    void read_pages();
    void unpack(Page& page) const;
    void open_page(const Page& page);
    void open_values(const PageHeader& header, std::string_view bytes);
    /// How many of the page's next entries belong to the row that has begun, and to `rows` more, which it counts down.
    std::size_t entries_for(std::size_t& rows) const;
    Vector take_values(std::size_t count);

    UserFile file_;
    const Leaf& leaf_;
    PageCodec codec_;
    ReadAhead ahead_;
    std::deque<Page> pages_;  // Unpacked, and not yet opened.
    std::uint64_t offset_;    // Of the page after those.
    std::uint64_t end_;
    std::shared_ptr<const Dictionary> dictionary_;

    Buffer page_;
    LeafEntries entries_;  // Of the whole page. It has no values if it has `codes_`.
    std::optional<RunLengthDecoder> codes_;
    std::size_t next_entry_ = 0;
    std::size_t next_value_ = 0;
};

}  // namespace howdah::parquet
