#include "exec/binder/calls/sequence_functions.h"

#include <optional>

#include "catalog/catalog.h"
#include "catalog/login.h"
#include "catalog/transaction.h"
#include "exec/functions/kernel.h"
#include "sql/parser.h"

namespace howdah::binder {
namespace {

using enum Privilege;

/// The sequences as one statement may use them, from any thread.
class SequenceAccess {
public:
    /// The user needs one of `privileges`, unless this is for a table's own default.
    SequenceAccess(const Environment& environment, Privileges privileges)
        : database_(environment.context().database), privileges_(privileges) {
        const QueryContext& context = environment.context();
        if (context.transaction == nullptr) {
            return;
        }
        transaction_ = context.transaction;
        snapshot_ = transaction_->snapshot();
        if (!context.describe_only) {
            rights_ = transaction_->rights();
            is_read_only_ = context.settings.readonly != 0 || context.settings.show("transaction_read_only") == "on";
        }
    }

    Sequences& counters() const {
        if (is_read_only_) {
            throw Error(SqlState::read_only_sql_transaction, "cannot change a sequence in a read-only transaction");
        }
        return transaction().catalog().sequences();
    }

    SequenceHistory& history() const { return transaction().login().sequence_history(); }

    TablePtr find(const Vector& names, std::size_t row) const {
        transaction();
        const Snapshot& snapshot = snapshot_.value();
        const Value name = names.value_at(row);
        TablePtr table = names.type().is_string() ? snapshot.table(parse_table_name(name.as_string()), database_)
                                                  : snapshot.find_table(static_cast<ObjectId>(name.as_integer()));
        if (!table) {
            throw Error(SqlState::undefined_table, "there is no relation with OID {}", name.as_integer());
        }
        if (!table->definition.sequence) {
            throw Error(SqlState::wrong_object_type, "\"{}\" is not a sequence", table->name);
        }
        if (rights_ && (rights_->on(*snapshot.database_of(*table), *table) & privileges_) == 0) {
            throw Error(SqlState::insufficient_privilege, "permission denied for sequence {}", table->name);
        }
        return table;
    }

private:
    Transaction& transaction() const {
        if (transaction_ == nullptr) {
            throw Error(SqlState::feature_not_supported,
                        "only the default of a Postgres-style table can use a sequence");
        }
        return *transaction_;
    }

    Transaction* transaction_ = nullptr;
    std::optional<Snapshot> snapshot_;
    std::optional<Rights> rights_;
    std::string database_;
    Privileges privileges_;
    bool is_read_only_ = false;
};

ExpressionPointer sequence_call(std::string name, const Expressions& arguments, const Environment& environment,
                                Kernel kernel) {
    BoundFunction function{
        .name = std::move(name), .kernel = std::move(kernel), .may_throw = true, .is_deterministic = false};
    bool is_nullable = false;
    for (const ExpressionPointer& argument : arguments) {
        const TypeId first = argument->type.is_integer() ? TypeId::int64 : TypeId::string;
        const TypeId type = std::array{first, TypeId::int64, TypeId::boolean}.at(function.parameters.size());
        function.parameters.push_back(Type(type).nullable(argument->type.is_nullable()));
        is_nullable = is_nullable || argument->type.is_nullable();
    }
    function.result = Type(TypeId::int64).nullable(is_nullable);
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), arguments, environment.settings);
}

std::int64_t remembered(const SequenceAccess& access, ObjectId sequence, std::string_view what) {
    if (const std::optional<std::int64_t> value = access.history().last(sequence)) {
        return *value;
    }
    throw Error(SqlState::object_not_in_prerequisite_state, "{} is not yet defined in this session", what);
}

}  // namespace

ExpressionPointer next_value(const Expressions& arguments, const Environment& environment) {
    const SequenceAccess access(environment, bits_of(insert, update));
    return sequence_call("nextval", arguments, environment, [access](Arguments values, std::size_t rows) {
        Vector result = Vector::allocate(TypeId::int64, rows);
        const std::size_t run = values[0].is_constant() ? rows : 1;
        for (std::size_t row = 0; row < rows; row += run) {
            const TablePtr sequence = access.find(values[0], row);
            const std::span taken(result.mutable_values<std::int64_t>() + row, run);
            access.counters().take(sequence, taken);
            access.history().note(sequence->id, taken.back(), true);
        }
        return result;
    });
}

ExpressionPointer current_value(const Expressions& arguments, const Environment& environment) {
    const SequenceAccess access(environment, bits_of(insert, select));
    return sequence_call("currval", arguments, environment, [access](Arguments values, std::size_t rows) {
        return generate<std::int64_t>(rows, [&](std::size_t row) {
            const TablePtr sequence = access.find(values[0], row);
            return remembered(access, sequence->id, fmt::format("currval of sequence \"{}\"", sequence->name));
        });
    });
}

ExpressionPointer last_value(const Expressions& arguments, const Environment& environment) {
    const SequenceAccess access(environment, 0);
    return sequence_call("lastval", arguments, environment, [access](Arguments /*values*/, std::size_t rows) {
        return generate<std::int64_t>(rows,
                                      [&](std::size_t /*row*/) { return remembered(access, no_object, "lastval"); });
    });
}

ExpressionPointer set_value(const Expressions& arguments, const Environment& environment) {
    const SequenceAccess access(environment, bits_of(update));
    return sequence_call("setval", arguments, environment, [access](Arguments values, std::size_t rows) {
        return generate<std::int64_t>(rows, [&](std::size_t row) {
            const TablePtr sequence = access.find(values[0], row);
            const SequenceValue value{Rows<std::int64_t>(values[1])[row],
                                      values.size() < 3 || Rows<std::uint8_t>(values[2])[row] != 0};
            access.counters().set(sequence, value);
            if (value.is_called) {
                access.history().note(sequence->id, value.last, false);
            }
            return value.last;
        });
    });
}

}  // namespace howdah::binder
