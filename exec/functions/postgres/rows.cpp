// PostgreSQL's rows, which are tuples, and its other functions that look for NULLs.
#include "exec/functions/kernel.h"
#include "exec/functions/postgres/families.h"

namespace howdah {
namespace {

std::size_t count_nulls(const Value::List& values) {
    return std::ranges::count_if(values, &Value::is_null);
}

/// A row is NULL if all of its fields are, and not NULL if none is.
BindFunction testing_rows(bool wants_nulls) {
    return [wants_nulls](const CallSite& call) {
        call.require(call.size() == 1 && call.type(0).id() == TypeId::tuple);
        return value_kernel(predicate_type(), {}, [wants_nulls](const Value::List& row) {
            const Value::List& fields = row[0].is_null() ? row : row[0].as_list();
            return Value::integer(count_nulls(fields) == (wants_nulls ? fields.size() : 0) ? 1 : 0);
        });
    };
}

BindFunction counting(bool counts_nulls) {
    return [counts_nulls](const CallSite& call) {
        call.require(call.size() > 0);
        return value_kernel(TypeId::int32, {}, [counts_nulls](const Value::List& row) {
            return Value::integer(counts_nulls ? count_nulls(row) : row.size() - count_nulls(row));
        });
    };
}

/// A period includes its start, even if it has no length, and not its end.
BoundFunction bind_overlaps(const CallSite& call) {
    call.require(call.size() == 2 && call.type(0).fields().size() == 2 && call.type(1).fields().size() == 2);
    const std::span<const Type> first = call.type(0).fields();
    const std::span<const Type> second = call.type(1).fields();
    const Type time = call.common_type_of(std::array{first[0], first[1], second[0], second[1]});
    call.require(time.is_date() || time.is_date_time() || time.id() == TypeId::time);
    const Type period = Type::tuple({time, time});
    return value_kernel(predicate_type().nullable(), {period, period}, [](const Value::List& row) {
        if (count_nulls(row[0].as_list()) + count_nulls(row[1].as_list()) > 0) {
            return Value();
        }
        const auto ends = [](const Value& pair) {
            return std::ranges::minmax({pair.as_list()[0].as_integer(), pair.as_list()[1].as_integer()});
        };
        const auto [one, other] = std::pair(ends(row[0]), ends(row[1]));
        return Value::integer(one.min == other.min || (one.min < other.max && other.min < one.max) ? 1 : 0);
    });
}

}  // namespace

void register_postgres_row_functions(FunctionRegistry& registry) {
    registry.add({.name = "pg_row_is_null",
                  .takes = "tuple",
                  .summary = "`row IS NULL`: whether all of its fields are.",
                  .example = {"pg_row_is_null((1, NULL))", "0"},
                  .bind = testing_rows(true),
                  .handles_nulls = true});
    registry.add({.name = "pg_row_is_not_null",
                  .takes = "tuple",
                  .summary = "`row IS NOT NULL`: whether none of its fields is NULL.",
                  .example = {"pg_row_is_not_null((1, NULL))", "0"},
                  .bind = testing_rows(false),
                  .handles_nulls = true});
    registry.add({.name = "num_nulls",
                  .takes = "value...",
                  .summary = "How many are NULL.",
                  .example = {"num_nulls(1, NULL, 2)", "1"},
                  .bind = counting(true),
                  .handles_nulls = true});
    registry.add({.name = "num_nonnulls",
                  .takes = "value...",
                  .summary = "How many are not NULL.",
                  .example = {"num_nonnulls(1, NULL, 2)", "2"},
                  .bind = counting(false),
                  .handles_nulls = true});
    registry.add({.name = "overlaps",
                  .takes = "(start, end), (start, end)",
                  .summary = "`a OVERLAPS b`: whether two periods have a time in common.",
                  .example = {"(toDate(1), toDate(3)) OVERLAPS (toDate(2), toDate(4))", "1"},
                  .bind = bind_overlaps});
}

}  // namespace howdah
