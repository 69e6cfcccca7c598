#include "exec/statements/insertion.h"

#include <algorithm>
#include <atomic>

#include "exec/binder/binder.h"
#include "exec/engines/row_sink.h"
#include "exec/engines/table_engine.h"
#include "exec/engines/table_sources.h"
#include "exec/operators/cursor.h"
#include "exec/planner/planner.h"
#include "exec/query_log.h"
#include "exec/statements/buffering.h"
#include "exec/statements/row_inserter.h"
#include "exec/statements/view_query.h"
#include "formats/segment_reader.h"
#include "sql/parser.h"

namespace howdah {

/// A view's query runs once for each block of this many inserted rows, as in ClickHouse.
static constexpr std::size_t view_block_rows = 1 << 20;
static constexpr std::size_t pieces_per_thread = 4;

struct Insertion::FedView {
    TablePtr view;
    TablePtr target;
    ast::QueryPtr query;
    /// Made when the query is first bound, which tells the columns that it fills.
    std::unique_ptr<Insertion> insertion;
};

Insertion::Insertion(StatementContext& context, const TablePtr& table, std::vector<std::size_t> listed,
                     std::vector<ObjectId> upstream)
    : context_(context),
      table_(table),
      upstream_(std::move(upstream)),
      columns_(has_row_ids(*table) ? row_table_of(table)->input_definition() : table->definition, std::move(listed),
               &context.query),
      checks_(table->definition),
      keys_(has_row_ids(*table) ? nullptr : context.table_keys.keys_of(table)),
      writer_(context.transaction, table,
              context.query.settings.optimize_on_insert || !table->definition.is_merge_tree()) {
    if (std::ranges::find(upstream_, table->id) != upstream_.end()) {
        throw Error(SqlState::invalid_object_definition, "materialized views or buffers feed table \"{}\" from itself",
                    table->name);
    }
    upstream_.push_back(table->id);
    if (has_row_ids(*table)) {
        row_inserter_ = std::make_unique<RowInserter>(table, context);
    }
    if (context.describe_only()) {
        return;
    }
    if (const auto make_sink = engine_of(*table).make_sink) {
        sink_ = make_sink(*table, upstream_.size() == 1, context);
    }
    if (is_buffer(*table)) {
        if (upstream_.size() == 1) {
            require_buffer_rights(context.transaction, *table);
        }
        bypass_ = std::make_unique<BufferBypass>(context, table, upstream_);
    }
    Transaction& transaction = context.transaction;
    for (const TablePtr& listed_view : transaction.snapshot().views_fed_by(*table)) {
        const TablePtr view = transaction.lock_table(listed_view->id, LockMode::insert);
        if (!view) {
            continue;
        }
        if (view->definition.view_target != no_object) {
            transaction.lock_table(view->definition.view_target, LockMode::insert);
        }
        views_.push_back({view, holder_of(transaction.snapshot(), view), parse_query(view->definition.view_query)});
    }
}

Insertion::~Insertion() = default;

void Insertion::resolve_conflicts_by(const ast::Insert& insert) {
    if (!row_inserter_) {
        throw Error(SqlState::feature_not_supported, "ON CONFLICT is not supported on ClickHouse table \"{}\"",
                    table_->name)
            .with_hint("Its key is not unique. ReplacingMergeTree keeps the latest row of each key.");
    }
    row_inserter_->resolve_conflicts_by(insert);
}

void Insertion::add_rows(InputRows rows) {
    accept(prepare(std::move(rows)));
}

void Insertion::add_chunk(Chunk rows) {
    add_rows(columns_.convert(std::move(rows), rows_, Settings()));
}

/// From a few of the rows.
static std::size_t rough_bytes(const Chunk& rows) {
    constexpr std::size_t sampled_rows = 64;
    return rows.rows <= sampled_rows ? rows.byte_size()
                                     : rows.slice(0, sampled_rows).byte_size() * rows.rows / sampled_rows;
}

void Insertion::add_query(BoundQuery query, QueryContext& query_context) {
    const OperatorPointer plan = plan_query(std::move(query), query_context);
    Cursor cursor(*plan, query_context);
    std::uint64_t rows_read = 0;
    add_pieces([&]() -> Piece {
        std::optional<Chunk> chunk = cursor.next();
        if (!chunk) {
            return {};
        }
        const std::uint64_t rows_before = std::exchange(rows_read, rows_read + chunk->rows);
        const auto convert = [&, rows = *chunk, rows_before] {
            return columns_.convert(rows, rows_before, query_context.settings);
        };
        return {convert, rough_bytes(*chunk)};
    });
}

/// Turns the flags that may follow a format's `columns` into lists of rows.
static InputRows with_omissions(Chunk parsed, std::size_t columns) {
    InputRows input;
    for (const Vector& flags : std::span(parsed.columns).subspan(columns)) {
        auto& rows = input.defaulted.emplace_back(parsed.rows + 1);
        rows.resize(select_flagged(flags.values<std::uint8_t>(), parsed.rows, rows.data()));
    }
    parsed.columns.resize(columns);
    input.chunk = std::move(parsed);
    return input;
}

void Insertion::add_formatted(const InputFormat& format, const std::function<std::optional<std::string_view>()>& read) {
    SegmentReader reader(format, [&] {
        context_.query.check_cancelled();
        return read();
    });
    add_pieces([&]() -> Piece {
        std::optional<Segment> segment = reader.next();
        if (!segment) {
            return {};
        }
        const std::size_t bytes = segment->size + rough_bytes(segment->decoded);
        return {
            [this, &format, text = *std::move(segment)] { return with_omissions(format.parse(text), schema().size()); },
            bytes};
    });
}

/// Works in rounds: this thread fetches the next round's pieces while the others prepare the current one's, and then
/// joins them. So no worker ever waits for a client, and rows and errors come in the input's order.
void Insertion::add_pieces(const std::function<Piece()>& next_piece) {
    const std::size_t threads = context_.query.threads();
    bool has_ended = false;
    const auto fetch_round = [&] {
        std::vector<Piece> round;
        const std::size_t most_bytes = insert_buffer_bytes() / 4;
        for (std::size_t bytes = 0; !has_ended && round.size() < threads * pieces_per_thread && bytes <= most_bytes;) {
            if (Piece piece = next_piece(); piece.work) {
                bytes += piece.bytes;
                round.push_back(std::move(piece));
            } else {
                has_ended = true;
            }
        }
        return round;
    };

    for (std::vector<Piece> round = fetch_round(); !round.empty();) {
        std::vector<Piece> next_round;
        std::vector<PreparedRows> prepared(round.size());
        std::vector<std::exception_ptr> failures(round.size());
        std::atomic<std::size_t> taken = 0;
        run_lanes(std::min(threads, round.size()), [&](std::size_t lane) {
            if (lane == 0) {
                next_round = fetch_round();
            }
            for (std::size_t index = taken++; index < round.size(); index = taken++) {
                try {
                    prepared[index] = prepare(std::exchange(round[index].work, nullptr)());
                } catch (...) {
                    failures[index] = std::current_exception();
                }
            }
        });
        for (std::size_t index = 0; index < round.size(); ++index) {
            if (failures[index]) {
                std::rethrow_exception(failures[index]);
            }
            accept(std::move(prepared[index]));
        }
        round = std::move(next_round);
    }
}

Insertion::PreparedRows Insertion::prepare(InputRows input) const {
    if (row_inserter_ && input.chunk.rows > 0) {
        return {.incomplete = std::move(input)};
    }
    Chunk rows = columns_.complete(std::move(input));
    if (rows.rows == 0) {
        return {};
    }
    PreparedRows prepared{.rows = rows.rows, .violation = checks_.find_violation(rows)};
    prepared.whole = rows;
    prepared.partitions = keys_->split(std::move(rows));
    return prepared;
}

void Insertion::accept(PreparedRows prepared) {
    context_.query.check_cancelled();
    if (std::optional<BadValue>& violation = prepared.violation) {
        throw violation->within(fmt::format("row {}", rows_ + violation->row() + 1));
    }
    if (prepared.incomplete) {
        prepared.whole = row_inserter_->add(columns_.complete(std::move(*prepared.incomplete)));
        prepared.rows = prepared.whole.rows;
        unfed_bytes_ += views_.empty() ? 0 : prepared.whole.byte_size();
    }
    rows_ += prepared.rows;
    if (context_.run) {
        context_.run->written_rows += prepared.rows;
    }
    for (PartitionRows& rows : prepared.partitions) {
        unfed_bytes_ += rows.bytes;
        if (bypass_) {
            bypass_->add(std::move(rows));
        } else if (sink_) {
            sink_->add(rows.rows);
        } else if (&engine_of(*table_) != &null_engine) {
            writer_.add(std::move(rows));
        }
    }
    for (const auto& observer : observers_) {
        observer(prepared.whole);
    }
    if (!views_.empty() && prepared.rows > 0) {
        unfed_rows_ += prepared.rows;
        prepared.whole.columns.resize(table_->definition.columns.size());
        unfed_.push_back(std::move(prepared.whole));
        if (unfed_rows_ >= view_block_rows || unfed_bytes_ > insert_buffer_bytes() / 4) {
            feed_views();
        }
    }
}

void Insertion::feed_views() {
    if (unfed_.empty()) {
        return;
    }
    const Chunk rows = concatenate(std::exchange(unfed_, {}));
    unfed_rows_ = unfed_bytes_ = 0;
    for (FedView& view : views_) {
        try {
            context_.transaction.run_as(definer_of(view.view->definition), [&] { feed(view, rows); });
        } catch (const Error& error) {
            throw within_view(error, *view.view);
        }
    }
}

void Insertion::feed(FedView& view, const Chunk& rows) {
    QueryContext query_context;
    prepare_for_view(query_context, context_, *context_.transaction.snapshot().database_of(*view.view));
    substitute_source(query_context, *view.query, table_->definition, rows);
    BoundQuery query = bind_query(*view.query, query_context);
    drop_later_columns(query, *view.view, *view.target);
    if (!view.insertion) {
        view.insertion =
            std::make_unique<Insertion>(context_, view.target, filled_columns(*view.target, query), upstream_);
    }
    view.insertion->add_query(std::move(query), query_context);
}

bool Insertion::is_repeat() const {
    return sink_ && sink_->is_repeat();
}

std::uint64_t Insertion::finish() {
    feed_views();
    for (PartitionRows& rows : bypass_ ? bypass_->finish() : std::vector<PartitionRows>()) {
        writer_.add(std::move(rows));
    }
    if (row_inserter_) {
        row_inserter_->finish();
    } else if (sink_) {
        sink_->finish();
    } else {
        writer_.finish();
    }
    for (const FedView& view : views_) {
        if (view.insertion) {
            view.insertion->finish();
        }
    }
    return rows_;
}

}  // namespace howdah
