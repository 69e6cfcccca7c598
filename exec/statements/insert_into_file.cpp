#include "exec/statements/insert_into_file.h"

#include "exec/binder/binder.h"
#include "exec/binder/from/file_functions.h"
#include "exec/files/file_writer.h"
#include "exec/format_options.h"
#include "exec/operators/cursor.h"
#include "exec/planner/planner.h"
#include "exec/statements/values.h"
#include "formats/bad_rows.h"
#include "formats/field_values.h"
#include "formats/formats.h"
#include "formats/segment_reader.h"

namespace howdah {
namespace {

class FileInsertion {
public:
    FileInsertion(const ast::TableFunction& function, StatementContext& context)
        : context_(context),
          access_(FileAccess::of(context.query)),
          file_(binder::file_arguments(function.arguments, [&](const ast::Expression& argument) {
              const Type text = TypeId::string;
              const ExpressionPointer value = bind_expression(argument, {}, context.query, &text);
              return context.describe_only() && !value->is_constant()
                         ? std::string()
                         : std::string(to_text(context.evaluate(value), {}).string_at(0));
          })) {}

    std::uint64_t operator()(const ast::QueryPtr& select) const {
        BoundQuery query = context_.bind(*select);
        const Schema columns = file_.structure.value_or(query.schema());
        if (columns.size() != query.results.size()) {
            throw Error(SqlState::syntax_error, "the query gives {} columns, but the structure has {}",
                        query.results.size(), columns.size());
        }
        if (context_.describe_only()) {
            return 0;
        }
        const FormatOptions options = format_options_for(context_.query.settings);
        const OperatorPointer plan = plan_query(std::move(query), context_.query);
        Cursor cursor(*plan, context_.query);
        return write(columns, [&] {
            std::optional<Chunk> chunk = cursor.next();
            for (std::size_t i = 0; chunk && file_.structure && i < columns.size(); ++i) {
                chunk->columns[i] = fit_to_column(chunk->columns[i], columns[i].type, options);
            }
            return chunk;
        });
    }

    std::uint64_t operator()(const ast::ValueRows& values) const {
        std::optional<Chunk> rows = evaluate_values(values, structure(), context_).chunk;
        return context_.describe_only() ? 0 : write(structure(), [&] { return std::exchange(rows, std::nullopt); });
    }

    std::uint64_t operator()(const ast::FormattedData& data) const {
        const FormatOptions options = format_options_for(context_.query.settings);
        const auto format = open_input_format(data.format.text, structure(), options);
        if (context_.describe_only()) {
            return 0;
        }
        SegmentReader reader(*format, stream_of_data(data, structure().size(), context_));
        BadRows bad_rows(options);
        const std::uint64_t count = write(structure(), [&]() -> std::optional<Chunk> {
            const std::optional<Segment> segment = reader.next();
            if (!segment) {
                return std::nullopt;
            }
            Chunk chunk = bad_rows.parse(*format, *segment);
            chunk.columns.resize(structure().size());
            return chunk;
        });
        if (const std::optional<Error> report = bad_rows.report()) {
            context_.client->notice(*report);
        }
        return count;
    }

private:
    const Schema& structure() const {
        if (!file_.structure) {
            throw Error(SqlState::indeterminate_datatype, "without a SELECT, the file's columns are not known")
                .with_hint("Give a structure, as in file('a.csv', 'CSV', 'a UInt8, b String').");
        }
        return *file_.structure;
    }

    std::uint64_t write(const Schema& columns, const ChunkReader& rows) const {
        return write_file(access_, file_, columns, rows, format_options_for(context_.query.settings));
    }

    StatementContext& context_;
    FileAccess access_;
    FileArguments file_;
};

}  // namespace

ByteSource stream_of_data(const ast::FormattedData& data, std::size_t columns, StatementContext& context) {
    if (const std::optional<std::string_view> text = inline_data(data, context.sql)) {
        // psql sends a statement only at a semicolon, and sends that too.
        const bool is_terminated = context.query.settings.postgres_manners && text->ends_with("\n;");
        return stream_of(text->substr(0, text->size() - (is_terminated ? 1 : 0)));
    }
    context.client->begin_input(columns);
    return [&context] { return context.client->read_input(); };
}

Outcome insert_into_file(const ast::Insert& insert, const ast::TableFunction& function, StatementContext& context) {
    if (ast::lower_case(function.name.text) != "file") {
        throw Error(SqlState::feature_not_supported, "INSERT INTO FUNCTION {} is not supported", function.name.text)
            .at(function.name.offset);
    }
    if (!insert.columns.empty() || !insert.except.empty() || insert.on_conflict || !insert.clauses.returning.empty()) {
        throw Error(SqlState::feature_not_supported,
                    "INSERT INTO FUNCTION takes no list of columns, ON CONFLICT or RETURNING");
    }
    context.apply(insert.settings);
    const MemoryBudgetScope budget(&context.memory);
    return {.tag = fmt::format("INSERT 0 {}", std::visit(FileInsertion(function, context), insert.source))};
}

}  // namespace howdah
