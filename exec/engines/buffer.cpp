// Buffer(database, table, layers, min_time, max_time, min_rows, max_rows, min_bytes, max_bytes[, flush_time[,
// flush_rows[, flush_bytes]]]): durable, unsorted parts on their way into another table, and read together with it.
//
// ClickHouse has layers so that inserts do not wait for each other. Here they never do, so all layers are one.
#include "exec/engines/buffer.h"

#include <array>
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "exec/engines/table_engine.h"
#include "sql/printer.h"

namespace howdah {

static std::uint64_t count_in(const ast::Expression& argument) {
    const std::string text = to_sql(argument);
    double count = 0;  // `1e6` is one too.
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure != std::errc() || end != text.data() + text.size() || !(count >= 0) || count != std::floor(count)) {
        throw Error(SqlState::invalid_table_definition, "engine Buffer takes a whole number here, not {}", text)
            .at(argument.offset);
    }
    return static_cast<std::uint64_t>(std::min(count, 1e18));
}

BufferLimits BufferLimits::of(const ast::Storage& storage) {
    constexpr std::size_t required = 9;
    std::array<std::uint64_t, 12> counts{};
    limit_arguments(storage, counts.size());
    if (storage.engine_arguments.size() < required) {
        throw Error(SqlState::invalid_table_definition, "engine Buffer takes at least {} arguments", required)
            .with_hint(
                "They are database, table, layers, min_time, max_time, min_rows, max_rows, min_bytes, max_bytes.")
            .at(storage.engine->offset);
    }
    for (std::size_t i = 2; i < storage.engine_arguments.size(); ++i) {
        counts[i] = count_in(*storage.engine_arguments[i]);
    }
    return {.least = {counts[3], counts[5], counts[7]},
            .most = {counts[4], counts[6], counts[8]},
            .flush = {counts[9], counts[10], counts[11]}};
}

bool BufferLimits::calls_for_flush(BufferLevel level) const {
    const auto passes = [](std::uint64_t value, std::uint64_t limit) { return limit != 0 && value > limit; };
    return (level.seconds >= least.seconds && level.rows > least.rows && level.bytes > least.bytes) ||
           level.seconds >= most.seconds || level.rows > most.rows || level.bytes > most.bytes ||
           passes(level.seconds, flush.seconds) || passes(level.rows, flush.rows) || passes(level.bytes, flush.bytes);
}

bool is_buffer(const Table& table) {
    // By name, since background work asks this before other libraries have registered their engines.
    return table.format && table.definition.storage.engine->text == buffer_engine.name;
}

TablePtr find_buffer_target(const Table& buffer, const Snapshot& snapshot) {
    const ast::Storage& storage = buffer.definition.storage;
    const DatabasePtr home = snapshot.database_of(buffer);
    // A name without its database would depend on the session: on its temporary tables and its search path.
    return snapshot.find_table(
        {argument_database(storage).value_or(snapshot.holder_name(*home)), argument_name(storage, 1)}, home->name);
}

bool has_buffer_target(const Table& buffer, const Snapshot& snapshot) {
    const ast::Storage& storage = buffer.definition.storage;
    const std::optional<ast::Name> named = argument_database(storage);
    const DatabasePtr database = named ? snapshot.find_database(*named) : snapshot.database_of(buffer);
    return find_buffer_target(buffer, snapshot) ||
           (database && snapshot.find_detached_table(*database, argument_name(storage, 1)));
}

TablePtr buffer_target(const Table& buffer, const Snapshot& snapshot) {
    TablePtr target = find_buffer_target(buffer, snapshot);
    if (!target) {
        throw Error(SqlState::undefined_table, "table \"{}\", the target of buffer \"{}\", does not exist",
                    argument_name(buffer.definition.storage, 1).text, buffer.name)
            .with_hint("Create or attach it, or empty the buffer with TRUNCATE.");
    }
    return target;
}

static void define(TableDefinition& definition) {
    BufferLimits::of(definition.storage);
    argument_database(definition.storage);
    argument_name(definition.storage, 1);
    define_without_keys(definition);
}

static std::vector<TablePtr> members(const Table& table, const Snapshot& snapshot) {
    return {buffer_target(table, snapshot)};
}

const TableEngine buffer_engine{.name = "Buffer", .define = define, .members = members, .is_mutable = false};

}  // namespace howdah
