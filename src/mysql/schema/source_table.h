// What a copy knows of the source's tables: as they were at its position, not as they are now.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/type.h"
#include "mysql/fault.h"

namespace howdah::mysql {

/// The numbers are stored: add at the end.
enum class Kind : std::uint8_t {
    integer,
    year,
    bit,
    decimal,
    float32,
    float64,
    date,
    date_time,
    timestamp,
    time,
    text,
    bytes,
    json,  // MySQL's. MariaDB's is text.
    enumeration,
    set,
    uuid,
    inet4,
    inet6,
};

/// How a type of text or bytes is limited by its size.
enum class Extent : std::uint8_t {
    varying,  // VARCHAR and VARBINARY. For floats: without digits.
    fixed,    // CHAR and BINARY. For floats: rounded to a scale.
    large,    // TEXT and BLOB, whose size is in bytes.
};

struct SourceColumn {
    /// The type of its copy.
    Type type() const;
    /// Whether a decimal has more digits than any of Howdah's, and so is kept as text.
    bool is_wide_decimal() const { return kind == Kind::decimal && size > max_decimal_digits; }

    std::string name;
    Kind kind = Kind::integer;
    /// The bytes of an integer, the bits of a BIT, the digits of a decimal, or the length of text or bytes.
    std::uint64_t size = 0;
    /// The digits after the point.
    unsigned scale = 0;
    Extent extent = Extent::varying;
    bool is_unsigned = false;
    bool is_zero_filled = false;
    bool is_nullable = true;
    bool is_auto_increment = false;
    std::string charset;
    /// Of an ENUM or a SET, in UTF-8.
    std::vector<std::string> labels;
    /// Of a generated column: the names in its expression.
    std::vector<std::string> inputs;
};

struct Index {
    std::string name;
    bool is_unique = false;
    /// An expression is an empty name.
    std::vector<std::string> columns;
};

inline constexpr std::string_view primary_index_name = "PRIMARY";

struct QualifiedName {
    std::string database;
    std::string table;
    bool operator==(const QualifiedName&) const = default;
};

struct ForeignKey {
    enum class Action : std::uint8_t { none, cascade, set_null };

    std::string name;
    std::vector<std::string> columns;
    QualifiedName parent;
    std::vector<std::string> parent_columns;
    Action on_delete = Action::none;
    Action on_update = Action::none;
};

struct SourceTable {
    /// Names of columns and indexes match in any case.
    std::optional<std::size_t> find_column(std::string_view column) const;
    /// The positions of these columns, or none unless it has them all.
    std::vector<std::size_t> find_columns(std::span<const std::string> names) const;
    /// The columns of the primary key, or else of a unique index that allows no NULL, or else none.
    std::vector<std::size_t> key() const;
    /// Why a table that is defined like this cannot be followed, if so.
    std::optional<Fault> obstacle() const;
    std::optional<Fault> obstacle_beside_key() const;
    bool is_transactional() const { return engine == "innodb" || engine == "rocksdb"; }
    /// False for a table whose definition could not be followed.
    bool is_defined() const { return !columns.empty(); }

    std::string name;
    std::string engine = "innodb";
    std::string charset;
    std::vector<SourceColumn> columns;
    std::vector<Index> indexes;
    std::vector<ForeignKey> foreign_keys;
    /// One of MariaDB's sequences, which has row events like a table's, and gets no copy.
    bool is_sequence = false;
    /// Set once the copy has missed a change of its rows.
    std::optional<Fault> fault;
};

/// The hidden columns of every copy, which follow the source's.
inline constexpr std::string_view sign_column = "_sign";
inline constexpr std::string_view version_column = "_version";

}  // namespace howdah::mysql
