#include "mysql/schema/source_table.h"

#include <bit>
#include <set>

#include "core/calendar.h"
#include "core/postgres_types.h"
#include "mysql/schema/charset.h"

namespace howdah::mysql {
namespace {

/// Their rows lie elsewhere, or nowhere, so the binlog does not tell how they change.
constexpr std::array<std::string_view, 6> hollow_engines = {"blackhole", "connect",    "federated",
                                                            "merge",     "mrg_myisam", "spider"};

/// MySQL stores 0, which it shows as '', for a value that is not among the labels.
Type enum_type(const std::vector<std::string>& labels) {
    std::vector<EnumEntry> entries;
    entries.reserve(labels.size() + 1);
    for (const std::string& label : labels) {
        entries.push_back({label, static_cast<std::int16_t>(entries.size() + 1)});
    }
    if (std::ranges::count(labels, "") == 0) {
        entries.push_back({"", 0});
    }
    return Type::enumeration(labels.size() <= INT8_MAX ? TypeId::enum8 : TypeId::enum16, std::move(entries));
}

bool fits_enum(const std::vector<std::string>& labels) {
    return labels.size() <= INT16_MAX && std::set(labels.begin(), labels.end()).size() == labels.size();
}

Type plain_type(const SourceColumn& column) {
    switch (column.kind) {
        case Kind::integer: return Type::integer(!column.is_unsigned, std::bit_ceil(column.size));
        case Kind::year: return TypeId::uint16;
        case Kind::bit: return TypeId::uint64;
        case Kind::decimal: return column.is_wide_decimal() ? TypeId::string : Type::decimal(column.size, column.scale);
        case Kind::float32: return TypeId::float32;
        case Kind::float64: return TypeId::float64;
        case Kind::date: return TypeId::date32;
        case Kind::date_time: return Type::date_time64(column.scale, &TimeZone::utc()).flavoured(Oid::timestamp);
        case Kind::timestamp: return column.scale == 0 ? TypeId::date_time : Type::date_time64(column.scale);
        case Kind::time: return TypeId::postgres_interval;
        case Kind::bytes: return TypeId::bytea;
        case Kind::enumeration: return fits_enum(column.labels) ? enum_type(column.labels) : TypeId::string;
        case Kind::uuid: return TypeId::uuid;
        case Kind::inet4: return TypeId::ipv4;
        case Kind::inet6: return TypeId::ipv6;
        case Kind::text:
        case Kind::json:
        case Kind::set: break;
    }
    return TypeId::string;
}

void require_followable(const SourceColumn& column) {
    if (column.name == sign_column || column.name == version_column) {
        throw Fault("it has a column \"{}\" of its own", column.name).advising("Rename that column on the source.");
    }
    if (column.kind == Kind::text) {
        const Decoder decoder(column.charset);
    }
}

}  // namespace

Type SourceColumn::type() const {
    return plain_type(*this).nullable(is_nullable);
}

std::optional<std::size_t> SourceTable::find_column(std::string_view column) const {
    const auto found =
        std::ranges::find_if(columns, [&](const SourceColumn& one) { return is_same_name(one.name, column); });
    return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

std::vector<std::size_t> SourceTable::find_columns(std::span<const std::string> names) const {
    std::vector<std::size_t> positions;
    for (const std::string& column : names) {
        const std::optional<std::size_t> position = find_column(column);
        if (!position) {
            return {};
        }
        positions.push_back(*position);
    }
    return positions;
}

std::vector<std::size_t> SourceTable::key() const {
    std::vector<std::size_t> best;
    for (const Index& index : indexes) {
        std::vector<std::size_t> positions = find_columns(index.columns);
        const bool allows_null =
            std::ranges::any_of(positions, [&](std::size_t one) { return columns[one].is_nullable; });
        if (index.is_unique && !allows_null && (best.empty() || index.name == primary_index_name)) {
            best = std::move(positions);
        }
    }
    return best;
}

std::optional<Fault> SourceTable::obstacle_beside_key() const {
    if (std::ranges::count(hollow_engines, engine) > 0) {
        return Fault("the binlog does not show the rows of engine {}", engine).advising("Use InnoDB on the source.");
    }
    try {
        std::ranges::for_each(columns, require_followable);
    } catch (const Fault& found) {
        return found;
    }
    return std::nullopt;
}

std::optional<Fault> SourceTable::obstacle() const {
    if (key().empty()) {
        return Fault("it has no primary key")
            .advising("Add a primary key, or a unique key that is NOT NULL, on the source.");
    }
    return obstacle_beside_key();
}

}  // namespace howdah::mysql
