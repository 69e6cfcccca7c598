#include "exec/binder/from/file_functions.h"

#include "core/ascii.h"
#include "exec/binder/constants.h"
#include "exec/binder/conversions.h"
#include "exec/binder/from/generated_tables.h"
#include "exec/files/file_table.h"
#include "exec/format_options.h"
#include "formats/formats.h"
#include "formats/segment_reader.h"

namespace howdah::binder {
namespace {

using TextOf = std::function<std::string(const ast::Expression&)>;

TextOf constant_texts(std::string_view function, ExpressionBinder& binder, const Environment& environment) {
    return [function, &binder, &environment](const ast::Expression& argument) {
        const ExpressionPointer value = binder.bind(argument);
        const ExpressionPointer known = evaluate_constant(value, function, environment.context());
        return constant_string(known ? *known : *value, fmt::format("an argument of {}", function));
    };
}

std::string word_or_text(const ast::Expression& argument, const TextOf& text_of) {
    const auto* word = argument.as<ast::Identifier>();
    return word != nullptr ? word->parts.back().text : text_of(argument);
}

void tell(const QueryContext& context, const std::optional<Error>& notice) {
    if (notice && context.notice) {
        context.notice(*notice);
    }
}

}  // namespace

FileArguments file_arguments(const ast::Expressions& arguments, const TextOf& text_of) {
    if (arguments.empty() || arguments.size() > 4) {
        throw Error(SqlState::undefined_function,
                    "table function file takes a path, and perhaps a format, a structure and a compression");
    }
    const auto unless_automatic = [&](std::size_t i) {
        const std::string text = i < arguments.size() ? word_or_text(*arguments[i], text_of) : "";
        return equal_ignoring_case(text, "auto") ? "" : text;
    };
    FileArguments file{.path = text_of(*arguments[0]), .format = unless_automatic(1)};
    if (const std::string structure = unless_automatic(2); !structure.empty()) {
        file.structure = bind_structure(structure);
    }
    if (const std::string compression = unless_automatic(3); !compression.empty()) {
        file.codec = find_compression(compression);
        if (!file.codec) {
            throw Error(SqlState::feature_not_supported, "compression \"{}\" is not supported", compression)
                .with_hint("The methods are gzip, deflate, zstd, lz4 and none.");
        }
    }
    return file;
}

Relation bind_file(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    QueryContext& context = environment.context();
    const FileAccess access = FileAccess::of(context);
    const FileArguments file = file_arguments(arguments, constant_texts("file", binder, environment));
    const auto table =
        std::make_shared<FileTable>(access.find(file.path), access, file, format_options_for(environment.settings),
                                    [&](std::uint64_t /*done*/, std::uint64_t /*all*/) { context.check_cancelled(); });
    for (const Error& note : table->inferred().notes) {
        tell(context, note);
    }
    if (!context.describe_only) {
        tell(context, table->find_bad_rows(context));
    }

    Relation relation = relation_of_rows(table->inferred().columns, {}, environment.binding);
    RowsNode node{.columns = std::get<RowsNode>(relation.plan.node).columns, .external = table};
    for (const char* name : {"_file", "_path"}) {
        node.columns.push_back(environment.binding.new_column(TypeId::string, name));
        if (std::ranges::count(relation.columns, name, &ScopeColumn::name) == 0) {
            relation.columns.push_back({.name = name, .value = node.columns.back(), .reach = ScopeColumn::Reach::name});
        }
    }
    relation.plan.node = std::move(node);
    return relation;
}

Relation bind_format(const ast::Expressions& arguments, ExpressionBinder& binder, const Environment& environment) {
    if (arguments.size() < 2 || arguments.size() > 3) {
        throw Error(SqlState::undefined_function,
                    "table function format takes a format, perhaps a structure, and data");
    }
    const TextOf text_of = constant_texts("format", binder, environment);
    const std::string name = word_or_text(*arguments[0], text_of);
    const std::string data = text_of(*arguments.back());
    FormatOptions options = format_options_for(environment.settings);
    options.is_inferred = arguments.size() == 2;
    Inference inference(options);
    if (options.is_inferred) {
        infer_from(name, stream_of(data), inference);
    }
    const Schema columns =
        options.is_inferred ? inference.finish().columns : bind_structure(word_or_text(*arguments[1], text_of));

    const auto format = open_input_format(name, columns, options);
    BadRows bad_rows(options);
    std::vector<Chunk> chunks(1);
    for (const NamedType& column : columns) {
        chunks[0].columns.push_back(Vector::defaults(column.type, 0).flatten());
    }
    for (SegmentReader reader(*format, stream_of(data)); const std::optional<Segment> segment = reader.next();) {
        chunks.emplace_back(bad_rows.parse(*format, *segment)).columns.resize(columns.size());
    }
    tell(environment.context(), bad_rows.report());
    return relation_of_rows(columns, concatenate(chunks), environment.binding);
}

}  // namespace howdah::binder
