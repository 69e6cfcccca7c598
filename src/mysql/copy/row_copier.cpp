#include "mysql/copy/row_copier.h"

#include <mutex>
#include <thread>

#include "mysql/copy/value_text.h"
#include "mysql/schema/shown_tables.h"
#include "mysql/source/binary_rows.h"

namespace howdah::mysql {
namespace {

constexpr std::int64_t keys_per_range = 250'000;
constexpr std::int64_t most_ranges = 64;
/// What a session gathers before it hands it over as a part, which then overlaps no other.
constexpr std::size_t most_gathered_bytes = 32 << 20;

bool has_more_rows_than(std::int64_t count, const SourceTable& table, Connection& source) {
    return !source.query(fmt::format("SELECT 1 FROM {} LIMIT {}, 1", quoted_name(table.name), count)).empty();
}

/// WHERE clauses that share out a table's rows, if they are many and its key starts with an integer.
std::vector<std::string> ranges_of(const SourceTable& table, Connection& source) {
    constexpr std::int64_t few_rows = 10'000;
    const SourceColumn& first = table.columns[table.key().at(0)];
    if (first.kind != Kind::integer || !has_more_rows_than(few_rows, table, source)) {
        return {""};
    }
    const std::string key = quoted_name(first.name);
    const Connection::Row ends =
        source.query(fmt::format("SELECT MIN({0}), MAX({0}) FROM {1}", key, quoted_name(table.name))).at(0);
    const Int128 least = parse_decimal(ends.at(0), 0).value();
    const Int128 keys = parse_decimal(ends.at(1), 0).value() - least + 1;
    const Int128 count = std::clamp<Int128>(keys / keys_per_range, 1, most_ranges);
    std::vector<std::string> ranges(static_cast<std::size_t>(count));
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        ranges[index] = fmt::format(" WHERE {0} >= {1} AND {0} <= {2}", key, least + keys * index / count,
                                    least + keys * (index + 1) / count - 1);
    }
    return ranges;
}

std::string select_all(const SourceTable& table) {
    std::string list;
    for (const SourceColumn& column : table.columns) {
        list += (list.empty() ? "" : ", ") + ColumnBuilder::selected(column);
    }
    return fmt::format("SELECT {} FROM {}", list, quoted_name(table.name));
}

class RowCopier {
public:
    RowCopier(std::span<const SourceTable> tables, Mirror& mirror, std::size_t sessions)
        : unplanned_(tables), mirror_(mirror), sessions_(sessions) {}

    /// Returns once no range is left to begin.
    void work(Connection& source) {
        while (const std::optional<Range> range = next_range(source)) {
            const std::string& name = range->table->name;
            const std::optional<Fault> fault = fault_of([&] { copy(*range, source); });
            in_turn([&] {
                if (fault) {
                    mirror_.give_up(name, *fault);
                    std::erase_if(ranges_, [&](const Range& other) { return other.table == range->table; });
                }
                if (--unfinished_ranges_.at(name) == 0) {
                    mirror_.settled(name);
                }
            });
        }
    }

private:
    struct Range {
        const SourceTable* table = nullptr;
        TablePtr stored;
        std::string clause;
    };

    static std::optional<Fault> fault_of(const std::function<void()>& step) {
        try {
            step();
            return std::nullopt;
        } catch (const Fault& fault) {
            return fault;
        } catch (const SourceError& error) {
            return unreadable(error);
        }
    }

    /// Runs one step at a time, and none after one has failed, since the Mirror is then unfit for use.
    void in_turn(const std::function<void()>& step) {
        const std::lock_guard lock(mutex_);
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        try {
            step();
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }

    std::optional<Range> next_range(Connection& source) {
        std::optional<Range> range;
        in_turn([&] {
            for (; ranges_.empty() && !unplanned_.empty(); unplanned_ = unplanned_.subspan(1)) {
                if (const std::optional<Fault> fault = fault_of([&] { plan(unplanned_.front(), source); })) {
                    mirror_.give_up(unplanned_.front().name, *fault);
                }
            }
            if (!ranges_.empty()) {
                range = std::move(ranges_.front());
                ranges_.pop_front();
            }
        });
        return range;
    }

    void plan(const SourceTable& table, Connection& source) {
        // A table that cannot be followed yet is not given up while it is empty.
        if (!table.is_defined() || (table.key().empty() && !has_more_rows_than(0, table, source)) ||
            mirror_.writer(table.name) == nullptr) {
            return;
        }
        const TablePtr stored = mirror_.settled(table.name);
        for (std::string& clause : ranges_of(table, source)) {
            ranges_.push_back({&table, stored, std::move(clause)});
        }
        unfinished_ranges_[table.name] = ranges_.size();
    }

    void copy(const Range& range, Connection& source) {
        RowBuilder rows(*range.stored, *range.table, mirror_.options().zero_dates_as_null);
        const std::span<ColumnBuilder> columns = rows.columns();
        const std::uint64_t version = mirror_.progress().version;
        std::vector<Chunk> gathered;
        std::size_t gathered_bytes = 0;
        stream_rows(source, select_all(*range.table) + range.clause, [&](Cells cells) {
            std::size_t bytes = 0;
            for (std::size_t column = 0; column < cells.size(); ++column) {
                columns[column].append_selected(cells[column]);
                bytes += cells[column].size();
            }
            if (rows.end_row(1, version, bytes)) {
                gathered_bytes += gathered.emplace_back(rows.finish()).byte_size();
                if (gathered_bytes >= std::min(most_gathered_bytes, insert_buffer_bytes() / sessions_)) {
                    store(range.table->name, std::exchange(gathered, {}));
                    gathered_bytes = 0;
                }
            }
        });
        gathered.push_back(rows.finish());
        store(range.table->name, std::move(gathered));
    }

    void store(const std::string& table, std::vector<Chunk> chunks) {
        in_turn([&] {
            if (RowWriter* writer = mirror_.writer(table)) {
                for (Chunk& chunk : chunks) {
                    writer->add(std::move(chunk));
                }
                writer->seal();
            }
        });
    }

    /// Guards all the others.
    std::mutex mutex_;
    std::exception_ptr failure_;
    std::span<const SourceTable> unplanned_;
    std::deque<Range> ranges_;
    std::map<std::string, std::size_t> unfinished_ranges_;
    Mirror& mirror_;
    const std::size_t sessions_;
};

}  // namespace

void copy_rows(std::span<const SourceTable> tables, std::deque<Connection>& sessions, Mirror& mirror,
               const std::function<void()>& abort) {
    RowCopier copier(tables, mirror, sessions.size());
    std::once_flag has_failed;
    std::exception_ptr first_failure;
    // They mostly wait for the source, which the worker pool's threads must not.
    std::vector<std::jthread> threads;
    threads.reserve(sessions.size());
    for (Connection& session : sessions) {
        threads.emplace_back([&, source = &session] {
            try {
                copier.work(*source);
            } catch (...) {
                std::call_once(has_failed, [&] { first_failure = std::current_exception(); });
                abort();
            }
        });
    }
    threads.clear();
    if (first_failure) {
        std::rethrow_exception(first_failure);
    }
}

}  // namespace howdah::mysql
