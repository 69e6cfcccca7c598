#include "exec/session_cursors.h"

#include <limits>

#include "core/ascii.h"

namespace howdah {

std::string folded_name(const ast::Name& name) {
    return name.quoted ? name.text : ascii_lower(name.text);
}

std::optional<Chunk> SessionCursors::OpenCursor::take(std::uint64_t max_rows) {
    std::optional<Chunk> chunk;
    if (!computed.empty()) {
        chunk = std::move(computed.front());
        computed.pop_front();
    } else if (source) {
        chunk = source->next();
    }
    if (chunk && chunk->rows > max_rows) {
        computed.push_front(chunk->slice(max_rows, chunk->rows - max_rows));
        return chunk->slice(0, max_rows);
    }
    return chunk;
}

void SessionCursors::declare(const ast::DeclareCursor& declaration,
                             const std::function<std::unique_ptr<Result>()>& start) {
    if (declaration.scroll || declaration.binary) {
        throw Error(SqlState::feature_not_supported, "{} cursors are not supported",
                    declaration.scroll ? "SCROLL" : "BINARY");
    }
    const std::string name = folded_name(declaration.name);
    if (cursors_.contains(name)) {
        throw Error(SqlState::duplicate_cursor, "cursor \"{}\" already exists", name).at(declaration.name.offset);
    }
    std::unique_ptr<Result> source = start();
    cursors_.emplace(name, OpenCursor{*source->columns(), declaration.with_hold, std::move(source)});
}

Outcome SessionCursors::fetch(const ast::Fetch& fetch, bool describe_only) {
    OpenCursor& cursor = find(fetch.cursor)->second;
    if (fetch.count == 0 && !fetch.move) {
        throw Error(SqlState::feature_not_supported, "FETCH 0 is not supported, since a cursor only moves forward");
    }
    const std::uint64_t wanted = describe_only ? 0 : fetch.count.value_or(std::numeric_limits<std::uint64_t>::max());
    std::vector<Chunk> chunks;
    std::uint64_t rows = 0;
    for (std::optional<Chunk> chunk; rows < wanted && (chunk = cursor.take(wanted - rows));) {
        rows += chunk->rows;
        if (!fetch.move) {
            chunks.push_back(std::move(*chunk));
        }
    }
    if (fetch.move) {
        return {.tag = fmt::format("MOVE {}", rows)};
    }
    return {.tag = fmt::format("FETCH {}", rows),
            .columns = cursor.columns,
            .rows = chunks.empty() ? std::nullopt : std::optional(concatenate(chunks))};
}

void SessionCursors::close(const std::optional<ast::Name>& name) {
    if (name) {
        cursors_.erase(find(*name));
    } else {
        cursors_.clear();
    }
}

const Schema* SessionCursors::columns_of(std::string_view name) const {
    const auto found = cursors_.find(name);
    return found == cursors_.end() ? nullptr : &found->second.columns;
}

void SessionCursors::before_commit() {
    std::erase_if(cursors_, [](const auto& entry) { return !entry.second.is_held; });
    for (auto& [name, cursor] : cursors_) {
        for (std::optional<Chunk> chunk; cursor.source && (chunk = cursor.source->next());) {
            cursor.computed.push_back(chunk->compact());
        }
    }
    for (auto& [name, cursor] : cursors_) {
        cursor.source.reset();  // Only now, so that a failure above leaves them all to the rollback.
    }
}

void SessionCursors::before_rollback() {
    std::erase_if(cursors_, [](const auto& entry) { return entry.second.source != nullptr; });
}

SessionCursors::Cursors::iterator SessionCursors::find(const ast::Name& name) {
    const auto found = cursors_.find(folded_name(name));
    if (found == cursors_.end()) {
        throw Error(SqlState::invalid_cursor_name, "cursor \"{}\" does not exist", name.text).at(name.offset);
    }
    return found;
}

}  // namespace howdah
