#include "exec/binder/clauses/filling.h"

#include <algorithm>

#include "core/setting_list.h"
#include "exec/binder/constants.h"
#include "exec/operators/evaluator.h"
#include "exec/operators/fill/fill.h"
#include "exec/planner/planner.h"

namespace howdah::binder {

namespace {

/// Reads what follows WITH FILL for one key.
class FillKeyBinder {
public:
    FillKeyBinder(const OrderedColumn& key, ExpressionBinder& binder, const Environment& environment)
        : item_(*key.item), type_(key.column->type.bare()), binder_(binder), environment_(environment) {}

    FillKey bind(std::size_t column) {
        if (!type_.is_number() && !type_.is_date() && !type_.is_date_time()) {
            throw Error(SqlState::datatype_mismatch, "WITH FILL takes a number, a date or a time, not {}",
                        type_.name());
        }
        const ast::Fill& fill = *item_.fill;
        FillKey key{
            .column = column, .descending = item_.descending, .from = bind_point(fill.from), .to = bind_point(fill.to)};
        const ExpressionPointer step = bind_constant(fill.step);
        key.step =
            step_of(step ? step : make_constant(TypeId::int8, Value::integer(item_.descending ? -1 : 1)), "STEP");
        if (const ExpressionPointer staleness = bind_constant(fill.staleness)) {
            key.staleness = step_of(staleness, "STALENESS");
        }
        if (key.from && key.to && key.to < key.from) {
            throw Error(SqlState::invalid_parameter_value,
                        "the TO of WITH FILL comes before its FROM in the order of the rows");
        }
        if (key.from && key.staleness) {
            throw Error(SqlState::invalid_parameter_value, "WITH FILL cannot have both FROM and STALENESS");
        }
        return key;
    }

private:
    ExpressionPointer bind_constant(const ast::ExpressionPtr& written) {
        ExpressionPointer value =
            written ? evaluate_constant(binder_.bind(*written, written->as<ast::Parameter>() ? &type_ : nullptr),
                                        "WITH FILL", environment_.context())
                    : nullptr;
        if (value && value->constant.is_null(0)) {
            throw Error(SqlState::invalid_parameter_value, "an argument of WITH FILL cannot be NULL");
        }
        return value;
    }

    FillPoint point_of(const ExpressionPointer& value, const Type& type) const {
        const ExpressionPointer converted = make_cast(value, type, CastMode::assign, environment_.settings);
        if (const auto point = FillPoint::of(converted->constant.value_at(0), item_.descending)) {
            return *point;
        }
        throw Error(SqlState::invalid_parameter_value, "an argument of WITH FILL must be finite");
    }

    /// A number of the key's own units, in a type that also holds what lies past the key's range.
    FillPoint amount_of(const ExpressionPointer& number) const {
        return point_of(number, type_.is_float() ? TypeId::float64 : Type::decimal(max_decimal_digits, type_.scale()));
    }

    std::optional<FillPoint> bind_point(const ast::ExpressionPtr& written) {
        const ExpressionPointer value = bind_constant(written);
        if (!value) {
            return std::nullopt;
        }
        return value->type.is_number() ? amount_of(value) : point_of(value, type_);
    }

    FillStep step_of(const ExpressionPointer& amount, std::string_view clause) const {
        FillStep step = amount->type.is_number() ? FillStep{amount_of(amount)} : step_of_interval(amount);
        if (step.distance <= FillPoint()) {
            throw Error(SqlState::invalid_parameter_value, "the {} of WITH FILL must be {} zero for {} order", clause,
                        item_.descending ? "below" : "above", item_.descending ? "descending" : "ascending");
        }
        return step;
    }

    FillStep step_of_interval(const ExpressionPointer& interval) const {
        if (type_.is_number()) {
            throw Error(SqlState::datatype_mismatch, "WITH FILL moves a number by a number, not by {}",
                        interval->type.name());
        }
        const Settings& settings = environment_.settings;
        const ExpressionPointer moved = make_cast(make_call("plus", {make_column(0, type_, ""), interval}, settings),
                                                  type_, CastMode::convert, settings);
        const auto move = [evaluator = std::make_shared<const Evaluator>(Expressions{moved}), type = type_,
                           descending = item_.descending](FillPoint point) {
            const Chunk row{{Vector::constant(type, point.value(type, descending), 1)}, 1};
            return FillPoint::of(evaluator->evaluate(row).columns[0].value_at(0), descending).value_or(point);
        };
        const FillPoint sample = point_of(make_constant(TypeId::string, Value::string("2020-01-15")), type_);
        FillStep step{{.whole = move(sample).whole - sample.whole}};
        if (varies_in_length(interval->type)) {
            step.on_calendar = move;
        }
        return step;
    }

    bool varies_in_length(const Type& interval) const {
        using enum IntervalUnit;
        const IntervalUnit unit = interval.interval_unit();
        return interval.id() != TypeId::interval || unit == month || unit == quarter || unit == year ||
               (type_.is_date_time() && (unit == day || unit == week));
    }

    const ast::OrderItem& item_;
    Type type_;
    ExpressionBinder& binder_;
    const Environment& environment_;
};

std::size_t position_in(Expressions& columns, const ExpressionPointer& column) {
    const auto found = std::ranges::find(columns, column->column, &Expression::column);
    return found == columns.end() ? (columns.push_back(column), columns.size() - 1) : found - columns.begin();
}

bool is_fixed(const FillSpec& spec, std::size_t column) {
    return std::ranges::count(spec.prefix, column) + std::ranges::count(spec.keys, column, &FillKey::column) > 0;
}

/// `results` are named columns whose ids are their positions in the node.
void bind_interpolations(std::span<const ast::Interpolation> written, const Scope& results, FillSpec& spec,
                         const Environment& environment) {
    for (const ScopeColumn& result : written.empty() ? results.columns() : std::span<const ScopeColumn>()) {
        if (!is_fixed(spec, result.value->column)) {
            spec.interpolations.push_back({result.value->column, result.value});
        }
    }
    for (const auto& [name, value] : written) {
        const ScopeColumn* target = results.find(name);
        if (!target || is_fixed(spec, target->value->column)) {
            throw Error(SqlState::invalid_column_reference,
                        "INTERPOLATE takes a result column that is not filled, and \"{}\" is none", name.text)
                .at(name.offset);
        }
        Aliases aliases(environment);
        aliases.collect(value);
        ExpressionPointer bound =
            value ? ExpressionBinder(environment, results, aliases).bind_over_columns(*value) : target->value;
        bound = environment.context().describe_only ? bound : resolve_subqueries(bound, environment.context());
        spec.interpolations.push_back(
            {target->value->column, make_cast(bound, target->value->type, CastMode::convert, environment.settings)});
    }
}

}  // namespace

FillNode bind_fill(const ast::Select& select, const FilledColumns& columns, ExpressionBinder& binder,
                   const Environment& environment) {
    FillNode node;
    FillSpec spec;
    for (const OrderedColumn& key : columns.order) {
        const std::size_t position = position_in(node.columns, key.column);
        if (key.item->fill && is_fixed(spec, position)) {
            throw Error(SqlState::invalid_column_reference, "a key WITH FILL cannot stand twice in ORDER BY")
                .at(key.item->expression->offset);
        }
        if (key.item->fill) {
            spec.keys.push_back(pointing_at(key.item->expression->offset,
                                            [&] { return FillKeyBinder(key, binder, environment).bind(position); }));
        } else if (spec.keys.empty() && is_switched_on(environment.settings, "use_with_fill_by_sorting_prefix")) {
            spec.prefix.push_back(position);
        }
    }
    std::vector<ScopeColumn> results;
    for (std::size_t i = 0; i < columns.results.size(); ++i) {
        const ExpressionPointer& result = columns.results[i];
        results.push_back({.name = columns.names[i],
                           .value = make_column(position_in(node.columns, result), result->type, columns.names[i])});
    }
    if (select.interpolate) {
        bind_interpolations(*select.interpolate, Scope(std::move(results)), spec, environment);
    }
    spec.types = types_of(node.columns);
    node.spec = std::make_shared<const FillSpec>(std::move(spec));
    return node;
}

}  // namespace howdah::binder
