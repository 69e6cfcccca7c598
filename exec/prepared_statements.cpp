#include "exec/prepared_statements.h"

#include <algorithm>

#include "exec/binder/binder.h"
#include "exec/binder/declared_types.h"
#include "exec/binder/type_names.h"
#include "exec/session_cursors.h"

namespace howdah {

/// The type with the labels that its enum has now, which may be more than when a statement was prepared.
static Type with_current_enum(const Type& type, Transaction& transaction) {
    if (type.id() == TypeId::array) {
        return Type::array(with_current_enum(type.element(), transaction)).nullable(type.is_nullable());
    }
    const DeclaredName* declared = type.declared_name();
    const ObjectPtr current =
        declared != nullptr ? transaction.snapshot().find_object(static_cast<ObjectId>(declared->oid)) : nullptr;
    return current ? static_cast<const EnumType&>(*current).type().nullable(type.is_nullable()) : type;
}

void PreparedStatements::prepare(const ast::Prepare& prepare, StatementContext& context, const Runner& run) {
    const std::string name = folded_name(prepare.name);
    if (statements_.contains(name)) {
        throw Error(SqlState::duplicate_prepared_statement, "prepared statement \"{}\" already exists", name);
    }
    QueryContext& query = context.query;
    query.describe_only = true;
    query.parameters.clear();
    query.parameter_types.clear();
    for (const ast::TypeName& type : prepare.parameter_types) {
        const std::optional<Type> declared = binder::find_declared_type(type, query);
        query.parameter_types.push_back(declared ? *declared : binder::bind_cast_type(type, query.settings));
    }
    query.parameter_types.resize(std::max(prepare.parameter_types.size(), prepare.statement->parameter_count));
    run(*prepare.statement);
    std::ranges::replace_if(
        query.parameter_types, [](const Type& type) { return type.id() == TypeId::nothing; }, Type(TypeId::string));
    statements_.emplace(name, Prepared{prepare.statement, query.parameter_types});
}

Outcome PreparedStatements::execute(const ast::Execute& execute, StatementContext& context, const Runner& run) const {
    const auto found = statements_.find(folded_name(execute.name));
    if (found == statements_.end()) {
        throw Error(SqlState::invalid_sql_statement_name, "prepared statement \"{}\" does not exist", execute.name.text)
            .at(execute.name.offset);
    }
    const auto& [statement, declared] = found->second;
    if (execute.arguments.size() != declared.size()) {
        throw Error(SqlState::syntax_error, "prepared statement \"{}\" takes {} parameters, not {}", found->first,
                    declared.size(), execute.arguments.size());
    }

    QueryContext& query = context.query;
    std::vector<Type> types = declared;
    std::vector<Vector> values;
    for (std::size_t index = 0; index < declared.size(); ++index) {
        const Type type = with_current_enum(declared[index], context.transaction);
        const ExpressionPointer argument = bind_expression(*execute.arguments[index], {}, query, &type);
        types[index] = type.nullable(argument->type.is_nullable());
        if (!query.describe_only) {
            values.push_back(cast_vector(context.evaluate(argument), types[index], CastMode::assign, query.settings));
        }
    }
    // The arguments may hold parameters of the client's own, whose types a Describe must give back.
    std::swap(query.parameter_types, types);
    query.parameters = std::move(values);
    context.apply(statement->settings);
    Outcome outcome = run(*statement);
    if (query.describe_only) {
        query.parameter_types = std::move(types);
    }
    return outcome;
}

}  // namespace howdah
