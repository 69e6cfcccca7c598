#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace howdah::mysql {

/// The global id of one transaction of the source.
struct Gtid {
    /// MySQL's: a server's UUID as text, perhaps with a colon and a tag. Empty for MariaDB's.
    std::string origin;
    std::uint32_t domain = 0;
    std::uint32_t server = 0;
    std::uint64_t number = 0;
};

/// Which transactions a server or a copy has: MySQL's set of GTIDs, or MariaDB's last one of each domain.
class Position {
public:
    Position() = default;
    /// Reads `@@gtid_executed` or `@@gtid_binlog_pos`.
    explicit Position(std::string_view text);

    void add(const Gtid& gtid);
    bool includes(const Position& other) const;

    /// As the source writes it.
    std::string text() const;
    /// As MySQL's COM_BINLOG_DUMP_GTID takes it.
    std::string encoded() const;

private:
    /// The first number of each run, and its last. Runs do not touch.
    using Runs = std::map<std::uint64_t, std::uint64_t>;

    void read_set(std::string_view text);

    std::map<std::string, Runs> runs_;
    std::map<std::uint32_t, Gtid> latest_;
};

/// Where a position lies in the binlog of one server. A source that has lost transactions gives out their GTIDs again,
/// but a file only grows, and one that is made anew has another time.
struct BinlogPlace {
    std::uint32_t server = 0;
    std::string file;
    /// In seconds since 1970.
    std::uint32_t file_created = 0;
    std::uint64_t offset = 0;
};

/// Sixteen bytes as the text of a UUID.
std::string uuid_text(std::string_view bytes);

}  // namespace howdah::mysql
