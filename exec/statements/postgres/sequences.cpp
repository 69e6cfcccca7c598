#include "exec/statements/postgres/sequences.h"

#include <algorithm>

#include "catalog/catalog.h"
#include "catalog/sequences.h"
#include "exec/binder/type_names.h"
#include "exec/engines/columns.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/statements.h"
#include "exec/statements/postgres/table_storage.h"

namespace howdah::postgres {
namespace {

std::int64_t largest_of(std::uint8_t bytes) {
    return static_cast<std::int64_t>((std::uint64_t{1} << (8 * bytes - 1)) - 1);
}

std::uint8_t bytes_of(const std::optional<Type>& type) {
    if (!type || !type->is_integer() || !type->is_signed()) {
        throw Error(SqlState::invalid_parameter_value, "sequence type must be smallint, integer, or bigint");
    }
    return static_cast<std::uint8_t>(width_of(type->physical()));
}

/// Bounds that were those of the old type become those of the new.
void set_bytes(SequenceDefinition& sequence, std::uint8_t bytes) {
    const std::int64_t largest = largest_of(sequence.bytes);
    sequence.maximum = sequence.maximum == largest ? largest_of(bytes) : sequence.maximum;
    sequence.minimum = sequence.minimum == -largest - 1 ? -largest_of(bytes) - 1 : sequence.minimum;
    sequence.bytes = bytes;
}

void require_sound(const SequenceDefinition& sequence, std::int64_t current) {
    const auto require = [](bool holds, std::string_view fault) {
        if (!holds) {
            throw Error(SqlState::invalid_parameter_value, "{}", fault);
        }
    };
    const auto is_within = [&](std::int64_t value) { return value >= sequence.minimum && value <= sequence.maximum; };
    const std::int64_t largest = largest_of(sequence.bytes);
    require(sequence.increment != 0, "INCREMENT must not be zero");
    require(sequence.maximum <= largest && sequence.minimum >= -largest - 1,
            "MINVALUE or MAXVALUE is out of range for the sequence's data type");
    require(sequence.minimum < sequence.maximum, "MINVALUE must be less than MAXVALUE");
    require(is_within(sequence.start), "START value must lie between MINVALUE and MAXVALUE");
    require(is_within(current), "RESTART value must lie between MINVALUE and MAXVALUE");
    require(sequence.cache > 0, "CACHE must be greater than zero");
}

/// A sequence without a counter is a new one.
void apply(const ddl::SequenceOptions& options, SequenceDefinition& sequence, Transaction& transaction) {
    const bool is_new = sequence.counter == no_object;
    if (options.type) {
        set_bytes(sequence, bytes_of(binder::find_postgres_column_type(*options.type)));
    }
    sequence.increment = options.increment.value_or(sequence.increment);
    const bool ascends = sequence.increment > 0;
    if (is_new || options.maximum.is_given) {
        sequence.maximum = options.maximum.value.value_or(ascends ? largest_of(sequence.bytes) : -1);
    }
    if (is_new || options.minimum.is_given) {
        sequence.minimum = options.minimum.value.value_or(ascends ? 1 : -largest_of(sequence.bytes) - 1);
    }
    sequence.start = options.start.value_or(!is_new ? sequence.start : ascends ? sequence.minimum : sequence.maximum);
    sequence.cache = options.cache.value_or(sequence.cache);
    sequence.cycles = options.cycles.value_or(sequence.cycles);
    if (is_new || options.restart.is_given) {
        sequence.counter = transaction.new_object_id();
        sequence.first = options.restart.value.value_or(sequence.start);
    }
}

/// A counter's id must not be given out again after a restart, and only the id of a committed object is not.
void keep_counter_id(const SequenceDefinition& sequence, Transaction& transaction) {
    auto mark = std::make_shared<SequenceMark>();
    mark->id = sequence.counter;
    mark->parent = sequence_mark_namespace;
    transaction.put_object(mark);
    transaction.drop_object(*mark);
}

TablePtr create_sequence(const Database& schema, const std::string& name, std::uint8_t bytes,
                         const ddl::SequenceOptions& options, StatementContext& context) {
    SequenceDefinition sequence{.bytes = bytes};
    apply(options, sequence, context.transaction);
    require_sound(sequence, sequence.first);
    return context.transaction.create_table(schema, name,
                                            {.kind = TableKind::sequence,
                                             .columns = {{.name = "last_value", .type = TypeId::int64},
                                                         {.name = "log_cnt", .type = TypeId::int64},
                                                         {.name = "is_called", .type = TypeId::boolean}},
                                             .is_postgres = true,
                                             .sequence = sequence});
}

void change_sequence(ObjectId id, const std::function<void(SequenceDefinition&)>& change, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const TablePtr table = lock_again(id, context);
    TableDefinition definition = table->definition;
    SequenceDefinition& sequence = definition.sequence.value();
    const ObjectId old_counter = sequence.counter;
    change(sequence);
    if (sequence.counter == old_counter) {
        require_sound(sequence, transaction.catalog().sequences().value(*table).last);
    } else {
        require_sound(sequence, sequence.first);
        keep_counter_id(sequence, transaction);
    }
    transaction.alter_table(*table, std::move(definition));
}

void disown(const Table& sequence, StatementContext& context) {
    for (const TablePtr& table : context.transaction.snapshot().needing(sequence.id)) {
        TableDefinition definition = lock_again(table->id, context)->definition;
        const auto column = std::ranges::find(definition.columns, sequence.id, &ColumnDefinition::owned_sequence);
        if (column == definition.columns.end()) {
            continue;
        }
        if (column->identity != Identity::none) {
            throw Error(SqlState::feature_not_supported, "cannot change ownership of identity sequence");
        }
        column->owned_sequence = no_object;
        store_table(*table, std::move(definition), context);
    }
}

void set_owning_column(const Table& sequence, const ddl::SequenceOptions& options, StatementContext& context) {
    if (!options.owner_table) {
        return;
    }
    disown(sequence, context);
    if (options.owner_table->table.text.empty()) {
        return;
    }
    const TablePtr table = lock_relation(*options.owner_table, Privilege::alter, false, context);
    require_kind(*table, TableKind::table);
    if (table->parent != sequence.parent) {
        throw Error(SqlState::object_not_in_prerequisite_state,
                    "sequence must be in same schema as table it is linked to");
    }
    TableDefinition definition = table->definition;
    ColumnDefinition& column = definition.columns[column_position(definition, options.owner_column)];
    if (!definition.is_postgres || column.owned_sequence != no_object) {
        throw Error(SqlState::feature_not_supported,
                    "only a column of a Postgres-style table can own a sequence, and only one");
    }
    column.owned_sequence = sequence.id;
    store_table(*table, std::move(definition), context);
}

}  // namespace

ObjectId create_owned_sequence(const Table& table, const ColumnDefinition& column, const ddl::SequenceOptions& options,
                               StatementContext& context) {
    const DatabasePtr schema = context.transaction.snapshot().database_of(table);
    const std::string name =
        options.name ? options.name->table.text : choose_name(table.name, {column.name}, "seq", [&](const auto& one) {
            return is_name_taken(*schema, one, context);
        });
    claim_name(*schema, {name}, false, context);
    const TablePtr sequence = create_sequence(*schema, name, bytes_of(column.type), options, context);
    if (sequence->definition.owner != table.definition.owner) {
        context.transaction.change_owner(*sequence, table.definition.owner);
    }
    return sequence->id;
}

void alter_sequence(ObjectId sequence, const ddl::SequenceOptions& options, StatementContext& context) {
    change_sequence(
        sequence, [&](SequenceDefinition& changed) { apply(options, changed, context.transaction); }, context);
}

void resize_sequence(ObjectId sequence, const Type& type, StatementContext& context) {
    change_sequence(sequence, [&](SequenceDefinition& changed) { set_bytes(changed, bytes_of(type)); }, context);
}

std::vector<ObjectId> owned_sequences(const Table& table) {
    std::vector<ObjectId> sequences(table.definition.columns.size());
    std::ranges::transform(table.definition.columns, sequences.begin(), &ColumnDefinition::owned_sequence);
    std::erase(sequences, no_object);
    return sequences;
}

Outcome run(const ddl::CreateSequence& create, StatementContext& context) {
    const DatabasePtr schema = schema_to_create_in(create.name, create.temporary, context);
    if (claim_name(*schema, create.name.table, create.if_not_exists, context)) {
        const TablePtr sequence =
            create_sequence(*schema, create.name.table.text, sizeof(std::int64_t), create.options, context);
        set_owning_column(*sequence, create.options, context);
    }
    return {.tag = "CREATE SEQUENCE"};
}

Outcome run(const ddl::AlterSequence& alter, StatementContext& context) {
    if (const TablePtr sequence = lock_relation(alter.name, Privilege::alter, alter.if_exists, context)) {
        require_kind(*sequence, TableKind::sequence);
        alter_sequence(sequence->id, alter.options, context);
        set_owning_column(*sequence, alter.options, context);
    }
    return {.tag = "ALTER SEQUENCE"};
}

}  // namespace howdah::postgres
