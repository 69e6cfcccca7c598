// Between the schema's list of elements and the tree of fields.
#include "formats/parquet/fields.h"

#include <algorithm>

#include "core/error.h"
#include "formats/parquet/leaf_types.h"

namespace howdah::parquet {
namespace {

constexpr std::size_t deepest = 100;

Levels optional_within(Levels levels) {
    ++levels.definition;
    return levels;
}

Levels repeated_within(Levels levels) {
    ++levels.definition;
    ++levels.repetition;
    levels.presence = levels.definition;
    return levels;
}

class SchemaReader {
public:
    explicit SchemaReader(std::span<const SchemaElement> schema) : rest_(schema) {}

    FieldTree read() {
        std::vector<Field> columns = read_children(take(), {});
        return {std::move(columns), std::move(leaves_)};
    }

private:
    const SchemaElement& take() {
        require_sound(!rest_.empty(), "its schema is cut short");
        const SchemaElement& element = rest_.front();
        rest_ = rest_.subspan(1);
        return element;
    }

    std::vector<Field> read_children(const SchemaElement& group, Levels levels) {
        require_sound(group.children > 0, "its schema has a group without fields");
        std::vector<Field> children;
        while (children.size() < group.children) {
            children.push_back(read_field(levels));
        }
        return children;
    }

    Field read_field(Levels levels) {
        const SchemaElement& element = take();
        if (path_.size() > deepest) {
            throw Error(SqlState::program_limit_exceeded, "the Parquet schema is nested too deeply");
        }
        path_.push_back(element.name);
        Field field =
            element.repetition == Repetition::repeated
                ? array_of(read_content(element, repeated_within(levels)), element.name, levels)
                : read_content(element, element.repetition == Repetition::optional ? optional_within(levels) : levels);
        path_.pop_back();
        return field;
    }

    Field read_content(const SchemaElement& element, Levels levels) {
        Field field{.name = element.name, .levels = levels, .first_leaf = leaves_.size()};
        const bool is_list = element.annotation == Annotation::list || element.annotation == Annotation::map;
        if (element.stored) {
            field.type = type_of_leaf(element).nullable(levels.definition > levels.presence);
            leaves_.push_back({element, levels, path_});
        } else if (is_list && element.children == 1 && !rest_.empty() && rest_[0].repetition == Repetition::repeated) {
            return read_list(element, levels);
        } else {
            field.children = read_children(element, levels);
            field.type = tuple_type(field.children);
        }
        field.end_leaf = leaves_.size();
        return field;
    }

    Field read_list(const SchemaElement& list, Levels levels) {
        const SchemaElement& repeated = take();
        require_sound(path_.size() <= deepest, "its lists are nested too deeply");
        path_.push_back(repeated.name);
        // Older writers repeat the element itself, with no group around it.
        const bool is_wrapper =
            repeated.children == 1 && repeated.name != "array" && repeated.name != list.name + "_tuple";
        Field element =
            is_wrapper ? read_field(repeated_within(levels)) : read_content(repeated, repeated_within(levels));
        path_.pop_back();
        Field field = array_of(std::move(element), list.name, levels);
        Field& pair = field.children[0];
        if (list.annotation == Annotation::map && !is_wrapper && pair.type.fields().size() == 2) {
            pair.children[0].type = pair.children[0].type.nullable(false);
            field.type = Type::map(pair.children[0].type, pair.children[1].type);
            pair.type = field.type.element();
        }
        return field;
    }

    static Field array_of(Field element, const std::string& name, Levels levels) {
        Field field{name, Type::array(element.type), levels, {}, element.first_leaf, element.end_leaf};
        field.children.push_back(std::move(element));
        return field;
    }

    /// Fields that are called 1, 2 and so on come from a tuple without names.
    static Type tuple_type(const std::vector<Field>& fields) {
        std::vector<Type> types;
        std::vector<std::string> names;
        bool has_names = false;
        for (const Field& field : fields) {
            types.push_back(field.type);
            names.push_back(field.name);
            has_names = has_names || field.name != std::to_string(names.size());
        }
        return Type::tuple(std::move(types), has_names ? std::move(names) : std::vector<std::string>());
    }

    std::span<const SchemaElement> rest_;
    std::vector<std::string> path_;
    std::vector<Leaf> leaves_;
};

void add_elements(const std::string& name, const Type& type, std::vector<SchemaElement>& schema) {
    const Repetition repetition = type.is_nullable() ? Repetition::optional : Repetition::required;
    if (type.id() == TypeId::array) {
        schema.push_back({.name = name, .repetition = repetition, .children = 1, .annotation = Annotation::list});
        schema.push_back({.name = "list", .repetition = Repetition::repeated, .children = 1});
        add_elements("element", type.element(), schema);
    } else if (type.id() == TypeId::map) {
        schema.push_back({.name = name, .repetition = repetition, .children = 1, .annotation = Annotation::map});
        schema.push_back({.name = "key_value", .repetition = Repetition::repeated, .children = 2});
        add_elements("key", type.element().fields()[0], schema);
        add_elements("value", type.element().fields()[1], schema);
    } else if (type.id() == TypeId::tuple) {
        if (type.fields().empty()) {
            throw Error(SqlState::feature_not_supported, "Parquet cannot hold \"{}\", a tuple without fields", name);
        }
        schema.push_back({.name = name, .repetition = repetition, .children = type.fields().size()});
        for (std::size_t i = 0; i < type.fields().size(); ++i) {
            add_elements(type.field_names().empty() ? std::to_string(i + 1) : type.field_names()[i], type.fields()[i],
                         schema);
        }
    } else {
        SchemaElement& leaf = schema.emplace_back(leaf_for(type));
        leaf.name = name;
        leaf.repetition = repetition;
    }
}

}  // namespace

FieldTree read_fields(std::span<const SchemaElement> schema) {
    return SchemaReader(schema).read();
}

std::vector<SchemaElement> schema_for(const Schema& columns) {
    std::vector<SchemaElement> schema = {{.name = "schema", .children = columns.size()}};
    for (const NamedType& column : columns) {
        add_elements(column.name, column.type, schema);
    }
    return schema;
}

}  // namespace howdah::parquet
