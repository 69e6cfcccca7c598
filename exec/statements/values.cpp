#include "exec/statements/values.h"

#include "core/text.h"
#include "core/vector_builder.h"
#include "exec/binder/binder.h"

namespace howdah {
namespace {

/// Whether the type's text form reads the literal just as converting its value would.
bool reads_as_text(const ast::Literal& literal, const Type& type) {
    switch (literal.kind) {
        case ast::LiteralKind::string: return true;
        case ast::LiteralKind::integer:
            // Thirteen digits are too many for seconds: the text form reads them as milliseconds.
            return (type.is_number() && type.id() != TypeId::boolean) ||
                   (type.id() == TypeId::date_time64 && literal.text.size() >= 13);
        case ast::LiteralKind::real: return type.is_float() || type.id() == TypeId::decimal;
        default: return false;
    }
}

/// Collects one column of VALUES. Plain literals, which are nearly all, skip the binder and are converted together.
class ColumnOfValues {
public:
    ColumnOfValues(const NamedType& column, StatementContext& context)
        : column_(column), context_(context), computed_(column.type) {}

    void add(const ast::Expression& value, std::uint32_t row) {
        const auto* literal = value.as<ast::Literal>();
        const bool is_raw = column_.type.id() == TypeId::bytea && !context_.query.settings.postgres_manners;
        if (literal != nullptr && !is_raw && reads_as_text(*literal, column_.type)) {
            texts_.emplace_back(literal->text);
            return;
        }
        computed_rows_.push_back(row);
        try {
            add_computed(value, row);
        } catch (const Error& error) {
            throw at_value(error, row, column_.name).at(value.offset);
        }
    }

    void finish(const ast::ValueRows& values, InputRows& input) {
        const std::size_t position = input.chunk.columns.size();
        try {
            input.chunk.columns.push_back(combine());
        } catch (const BadValue& bad) {
            const std::uint32_t row = text_rows()[bad.row()];
            throw at_value(bad, row, column_.name).at(values.rows[row][position]->offset);
        }
        if (!defaulted_.empty()) {
            input.defaulted.resize(position);
            input.defaulted.push_back(std::move(defaulted_));
        }
    }

private:
    void add_computed(const ast::Expression& value, std::uint32_t row) {
        const Type& type = column_.type;
        if (value.as<ast::DefaultValue>() == nullptr) {
            const ExpressionPointer bound = bind_expression(value, {}, context_.query, &type);
            if (context_.describe_only()) {
                return;
            }
            const Vector result = context_.evaluate(bound);
            if (type.is_nullable() || !result.is_null(0)) {
                const Settings& settings = context_.query.settings;
                computed_.append_row(
                    result.type() == type ? result : cast_vector(result, type, CastMode::assign, settings), 0);
                return;
            }
        }
        computed_.append_default();
        defaulted_.push_back(row);
    }

    /// The rows that `texts_` come from.
    CountedVector<std::uint32_t> text_rows() const {
        CountedVector<std::uint32_t> rows;
        const auto count = static_cast<std::uint32_t>(texts_.size() + computed_rows_.size());
        auto computed = computed_rows_.begin();
        for (std::uint32_t row = 0; row < count; ++row) {
            if (computed != computed_rows_.end() && *computed == row) {
                ++computed;
            } else {
                rows.push_back(row);
            }
        }
        return rows;
    }

    Vector combine() {
        if (texts_.empty()) {
            return computed_.finish();
        }
        const TextOptions options{.zone = context_.query.settings.time_zone};
        Vector parsed =
            from_text(Vector::from_strings(TypeId::string, texts_), column_.type, options).with_type(column_.type);
        if (computed_rows_.empty()) {
            return parsed;
        }
        CountedVector<std::uint32_t> sources(texts_.size() + computed_rows_.size(), 0);
        for (std::uint32_t index = 0; const std::uint32_t row : text_rows()) {
            sources[row] = index++;
        }
        return replace_rows(parsed.take(sources), computed_rows_, computed_.finish());
    }

    const NamedType& column_;
    StatementContext& context_;
    CountedVector<std::string_view> texts_;
    VectorBuilder computed_;
    CountedVector<std::uint32_t> computed_rows_;
    CountedVector<std::uint32_t> defaulted_;
};

}  // namespace

InputRows evaluate_values(const ast::ValueRows& values, const Schema& columns, StatementContext& context) {
    std::vector<ColumnOfValues> collected;
    collected.reserve(columns.size());
    for (const NamedType& column : columns) {
        collected.emplace_back(column, context);
    }
    for (std::uint32_t row = 0; row < values.rows.size(); ++row) {
        const ast::Expressions& cells = values.rows[row];
        if (cells.size() != columns.size()) {
            Error error(SqlState::syntax_error, "row {} has {} values, but the insert has {} columns", row + 1,
                        cells.size(), columns.size());
            throw cells.empty() ? std::move(error) : error.at(cells[0]->offset);
        }
        for (std::size_t column = 0; column < columns.size(); ++column) {
            collected[column].add(*cells[column], row);
        }
        context.query.check_cancelled();
    }
    InputRows input{.chunk = {.rows = values.rows.size()}};
    if (!context.describe_only()) {
        input.chunk.columns.reserve(collected.size());
        for (ColumnOfValues& column : collected) {
            column.finish(values, input);
        }
    }
    return input;
}

}  // namespace howdah
