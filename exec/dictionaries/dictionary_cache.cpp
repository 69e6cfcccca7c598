#include "exec/dictionaries/dictionary_cache.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "catalog/system/built_in.h"
#include "exec/binder/binder.h"
#include "exec/engines/table_sources.h"
#include "exec/planner/planner.h"
#include "exec/statements/statement_context.h"
#include "sql/parser.h"

namespace howdah {
namespace {

using Clock = std::chrono::system_clock;

struct Entry {
    DictionaryPointer rows;
    /// When the reading of `rows` began, and when the latest reading did.
    Clock::time_point loaded;
    Clock::time_point tried;
    std::string last_error;
};

/// A dictionary's entry, and the lock on all entries. Those whose definitions have gone are dropped on the way.
class EntryLock {
public:
    explicit EntryLock(const TablePtr& dictionary) {
        static std::mutex mutex;
        static std::map<std::weak_ptr<const Table>, Entry, std::owner_less<>> entries;
        lock_ = std::unique_lock(mutex);
        std::erase_if(entries, [](const auto& entry) { return entry.first.expired(); });
        entry_ = &entries[dictionary];
    }

    Entry& operator*() const { return *entry_; }
    Entry* operator->() const { return entry_; }

private:
    std::unique_lock<std::mutex> lock_;
    Entry* entry_;
};

/// For each attribute, the source's column of that name or, unless all are there by name, in that place.
Expressions attributes_from(const BoundQuery& source, const Table& dictionary) {
    const std::vector<ColumnDefinition>& columns = dictionary.definition.columns;
    const auto position_of = [&](const ColumnDefinition& column) -> std::size_t {
        return std::ranges::find(source.names, column.name) - source.names.begin();
    };
    const bool goes_by_name =
        std::ranges::all_of(columns, [&](const auto& column) { return position_of(column) < source.names.size(); });
    if (!goes_by_name && source.names.size() != columns.size()) {
        throw Error(SqlState::invalid_object_definition, "its source gives {} columns, and not {}", source.names.size(),
                    columns.size());
    }
    Expressions attributes;
    for (const ColumnDefinition& column : columns) {
        attributes.push_back(make_cast(source.results[goes_by_name ? position_of(column) : attributes.size()],
                                       column.type, CastMode::assign, {}));
    }
    return attributes;
}

Chunk read_source(Transaction& transaction, const Table& dictionary, const std::string& database) {
    QueryContext context;
    context.database = database;
    context.transaction = &transaction;
    context.cancellation = &transaction.cancellation();
    context.open_table = [&](std::string_view in_database, std::string_view name, bool quoted) {
        const Snapshot snapshot = transaction.snapshot();
        // Everyone sees the rows, so no name may find a temporary table of the session that happens to load them.
        const std::string holder = in_database.empty() ? snapshot.holder_name(*snapshot.database_of(dictionary)).text
                                                       : std::string(in_database);
        return open_source(transaction, snapshot, snapshot.table(make_table_name(holder, name, quoted), database),
                           {database, &context.settings});
    };
    BoundQuery source = bind_query(*parse_query(dictionary.definition.view_query), context);
    source.results = attributes_from(source, dictionary);
    source.names.resize(source.results.size());
    return run_query(std::move(source), context);
}

DictionaryPointer load(Transaction& transaction, const Table& dictionary) {
    constexpr std::size_t max_depth = 16;
    thread_local std::size_t depth = 0;
    if (depth == max_depth) {
        throw Error(SqlState::invalid_recursion, "dictionaries read one another in a circle, or more than {} deep",
                    max_depth);
    }
    DictionaryPointer loaded;
    ++depth;
    try {
        const std::string database = transaction.snapshot().database_of(dictionary)->name;
        transaction.run_as(dictionary.definition.owner, [&] {
            loaded = std::make_shared<const LoadedDictionary>(dictionary.definition,
                                                              read_source(transaction, dictionary, database));
        });
    } catch (...) {
        --depth;
        // Its offset counts within the source's text, which the user did not send.
        const Error error = current_error();
        throw Error(error.state(), "{}", error.message())
            .with_detail("This is in the source of dictionary \"{}\".", dictionary.name)
            .with_hint("{}", error.hint());
    }
    --depth;
    return loaded;
}

struct DictionaryRow : TableRow {
    DictionaryOptions options;
    Entry entry;

    /// A list with `text` of each column that is, or is not, in the key.
    Value list(bool of_key, std::string (*text)(const ColumnDefinition&)) const {
        const std::vector<std::size_t> key = dictionary_key(table->definition);
        Value::List texts;
        for (std::size_t column = 0; column < table->definition.columns.size(); ++column) {
            if ((std::ranges::count(key, column) > 0) == of_key) {
                texts.push_back(Value::string(text(table->definition.columns[column])));
            }
        }
        return Value::list(std::move(texts));
    }
};

std::vector<DictionaryRow> dictionary_rows(Transaction& transaction) {
    std::vector<DictionaryRow> rows;
    for (const TablePtr& table : all_dictionaries(transaction)) {
        rows.push_back({{transaction.snapshot().database_of(*table), table},
                        DictionaryOptions::of(table->definition),
                        *EntryLock(table)});
    }
    return rows;
}

}  // namespace

DictionaryPointer reload_dictionary(Transaction& transaction, const TablePtr& dictionary) {
    Transaction committed(transaction.catalog(), transaction.cancellation());
    committed.act_for(transaction.login());
    if (committed.snapshot().find_table(dictionary->id) != dictionary ||
        DictionaryOptions::of(dictionary->definition).layout.ends_with("direct")) {
        return load(transaction, *dictionary);
    }
    const Clock::time_point started = Clock::now();
    try {
        committed.begin_statement();
        DictionaryPointer rows = load(committed, *dictionary);
        if (const EntryLock entry(dictionary); entry->loaded <= started) {
            *entry = {rows, started, started};
        }
        return rows;
    } catch (const Error& error) {
        EntryLock(dictionary)->last_error = error.message();
        throw;
    }
}

DictionaryPointer open_dictionary(Transaction& transaction, const TablePtr& dictionary) {
    const DictionaryOptions options = DictionaryOptions::of(dictionary->definition);
    const std::uint64_t lifetime = std::max(options.min_lifetime, options.max_lifetime);
    DictionaryPointer old;
    {
        const EntryLock entry(dictionary);
        const std::uint64_t age = duration_cast<std::chrono::seconds>(Clock::now() - entry->tried).count();
        old = entry->rows;
        if (old && (lifetime == 0 || age < lifetime)) {
            return old;
        }
        entry->tried = Clock::now();  // Others go on with the old rows meanwhile.
    }
    try {
        return reload_dictionary(transaction, dictionary);
    } catch (const Error& error) {
        if (!old || error.state() == SqlState::query_canceled) {
            throw;
        }
        return old;
    }
}

bool is_loaded(const TablePtr& dictionary) {
    return EntryLock(dictionary)->rows != nullptr;
}

std::vector<TablePtr> all_dictionaries(Transaction& transaction) {
    std::vector<TablePtr> dictionaries;
    for (const TableRow& row : all_tables(transaction.snapshot(), transaction.rights())) {
        if (is_dictionary(row.table->definition)) {
            dictionaries.push_back(row.table);
        }
    }
    return dictionaries;
}

SystemTable make_dictionaries_table() {
    using Row = const DictionaryRow&;
    const Type texts = Type::array(TypeId::string);
    const auto name_of = [](const ColumnDefinition& column) { return column.name; };
    const auto type_of = [](const ColumnDefinition& column) { return column.type.name(); };
    const auto status_of = [](Row row) { return row.entry.last_error.empty() ? "NOT_LOADED" : "FAILED"; };
    return make_system_table<DictionaryRow>(
        "dictionaries", "The dictionaries of all databases.", dictionary_rows,
        {database_column<DictionaryRow>(),
         table_column<DictionaryRow>("name"),
         {"status", TypeId::string, "NOT_LOADED, LOADED or FAILED.",
          [=](Row row) { return Value::string(row.entry.rows ? "LOADED" : status_of(row)); }},
         {"type", TypeId::string, "Its layout.", [](Row row) { return Value::string(row.options.layout); }},
         {"key.names", texts, "The names of the key's columns.", [=](Row row) { return row.list(true, name_of); }},
         {"key.types", texts, "Their types.", [=](Row row) { return row.list(true, type_of); }},
         {"attribute.names", texts, "The names of the other columns.",
          [=](Row row) { return row.list(false, name_of); }},
         {"attribute.types", texts, "Their types.", [=](Row row) { return row.list(false, type_of); }},
         {"bytes_allocated", TypeId::uint64, "The size of its rows, without the index.",
          [](Row row) { return Value::integer(row.entry.rows ? row.entry.rows->rows().byte_size() : 0); }},
         {"element_count", TypeId::uint64, "The number of its rows.",
          [](Row row) { return Value::integer(row.entry.rows ? row.entry.rows->rows().rows : 0); }},
         {"source", TypeId::string, "The query that fills it.",
          [](Row row) { return Value::string(row.table->definition.view_query); }},
         {"lifetime_min", TypeId::uint64, "As it was declared, in seconds.",
          [](Row row) { return Value::integer(row.options.min_lifetime); }},
         {"lifetime_max", TypeId::uint64, "The seconds after which a use reloads it; 0 for never.",
          [](Row row) { return Value::integer(row.options.max_lifetime); }},
         {"last_successful_update_time", TypeId::date_time, "When its rows were read.",
          [](Row row) { return Value::integer(Clock::to_time_t(row.entry.loaded)); }},
         {"last_exception", TypeId::string, "Why the latest reading failed, if it did.",
          [](Row row) { return Value::string(row.entry.last_error); }},
         {"comment", TypeId::string, "Its comment.",
          [](Row row) { return Value::string(row.table->definition.comment); }}});
}

}  // namespace howdah
