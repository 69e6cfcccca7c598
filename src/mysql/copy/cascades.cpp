#include "mysql/copy/cascades.h"

#include <numeric>

#include "core/ordering.h"
#include "mysql/copy/key_matcher.h"

namespace howdah::mysql {
namespace {

using Action = ForeignKey::Action;

bool has_action(const ForeignKey& key) {
    return key.on_delete != Action::none || key.on_update != Action::none;
}

bool is_deleted_by_cascade(const SourceTable* table) {
    return table != nullptr && std::ranges::count(table->foreign_keys, Action::cascade, &ForeignKey::on_delete) > 0;
}

Fault unseen_cascade(const ForeignKey& key, std::string_view why) {
    return Fault(R"(the binlog does not show what foreign key "{}" does to it, and {})", key.name, why)
        .advising("Give that key no ON DELETE or ON UPDATE action, or use MySQL 9.6 or later.");
}

Chunk columns_of(const Chunk& rows, std::span<const std::size_t> positions) {
    Chunk picked{.columns = std::vector<Vector>(positions.size()), .rows = rows.rows};
    std::ranges::transform(positions, picked.columns.begin(),
                           [&](std::size_t position) { return rows.columns[position].flatten(); });
    return picked;
}

RowList rows_that_differ(const Chunk& before, const Chunk* after) {
    RowList rows(before.rows);
    std::iota(rows.begin(), rows.end(), 0);
    CountedVector<std::uint8_t> equal(rows.size(), after != nullptr ? 1 : 0);
    for (std::size_t column = 0; after != nullptr && column < before.columns.size(); ++column) {
        keep_equal(before.columns[column], rows, after->columns[column], rows, equal.data());
    }
    std::erase_if(rows, [&](std::uint32_t row) { return equal[row] != 0; });
    return rows;
}

/// Rows of a copy, as they are to be written anew.
Chunk stamped(Chunk rows, std::int8_t sign, std::uint64_t version) {
    rows.columns[rows.columns.size() - 2] = Vector::constant(TypeId::int8, Value::integer(sign), rows.rows).flatten();
    rows.columns.back() = Vector::constant(TypeId::uint64, Value::integer(version), rows.rows).flatten();
    return rows;
}

/// The current rows of a block that some keys reach, and what becomes of them.
struct Reached {
    Chunk before;
    Chunk after;
    /// For each row, the version at which it was reached.
    Vector versions;
};

/// `values`, but with the replacement of its key in each row that has a match.
Vector replaced(const Vector& values, Selection rows, Selection matches, const Vector* replacements) {
    VectorBuilder result(values.type());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const std::uint32_t match = matches[rows[row]];
        if (match == KeyMatcher::no_match) {
            result.append_row(values, row);
        } else if (replacements != nullptr) {
            result.append_row(*replacements, match);
        } else {
            result.append_default();
        }
    }
    return result.finish();
}

/// One effect, ready for a scan.
struct Probe {
    KeyMatcher matcher;
    std::vector<std::size_t> columns;
    std::optional<Chunk> replacements;
};

/// Throws if a generated column is computed from one that is to change.
void require_no_inputs(const SourceTable& table, std::span<const Probe> probes) {
    for (const SourceColumn& generated : table.columns) {
        for (const std::string& input : generated.inputs) {
            const std::optional<std::size_t> column = table.find_column(input);
            if (column && std::ranges::any_of(probes, [&](const Probe& probe) {
                    return std::ranges::count(probe.columns, *column) > 0;
                })) {
                throw Fault("column \"{}\" is computed from that key", generated.name);
            }
        }
    }
}

std::optional<Reached> reach_in_block(std::span<const Probe> probes, const PartView& view, std::size_t block) {
    std::vector<RowList> matches(probes.size());
    std::ranges::transform(probes, matches.begin(),
                           [&](const Probe& probe) { return probe.matcher.match(*view.part, block); });
    if (std::ranges::all_of(matches, &RowList::empty)) {
        return std::nullopt;
    }
    RowList rows;
    VectorBuilder versions(TypeId::uint64);
    for (const std::uint32_t row : current_rows(view, block)) {
        std::optional<std::uint64_t> earliest;
        for (std::size_t index = 0; index < probes.size(); ++index) {
            if (!matches[index].empty() && matches[index][row] != KeyMatcher::no_match) {
                earliest =
                    std::min(earliest.value_or(UINT64_MAX), probes[index].matcher.version_of(matches[index][row]));
            }
        }
        if (earliest) {
            rows.push_back(row);
            versions.append_number(*earliest);
        }
    }
    if (rows.empty()) {
        return std::nullopt;
    }
    Reached reached{
        .before = read_whole_rows(*view.part, block, rows), .after = reached.before, .versions = versions.finish()};
    for (std::size_t index = 0; index < probes.size(); ++index) {
        const Probe& probe = probes[index];
        for (std::size_t part = 0; part < probe.columns.size() && !matches[index].empty(); ++part) {
            Vector& values = reached.after.columns[probe.columns[part]];
            values = replaced(values, rows, matches[index],
                              probe.replacements ? &probe.replacements->columns[part] : nullptr);
        }
    }
    return reached;
}

}  // namespace

std::optional<Fault> foreign_cascade(const SourceTable& table, const Mirror& mirror) {
    for (const ForeignKey& key : table.foreign_keys) {
        if (has_action(key) && !mirror.is_own(key.parent.database) && !mirror.server().logs_cascades) {
            return unseen_cascade(key, "it refers to another database");
        }
    }
    return std::nullopt;
}

const std::vector<Cascades::Link>& Cascades::links_from(const std::string& parent) {
    if (links_generation_ != mirror_.generation()) {
        links_generation_ = mirror_.generation();
        links_.clear();
        for (const auto& [name, table] : mirror_.tables()) {
            for (const ForeignKey& key : table.foreign_keys) {
                if (has_action(key) && mirror_.is_own(key.parent.database) && table.engine == "innodb" &&
                    !mirror_.server().logs_cascades) {
                    links_[key.parent.table].push_back({name, key});
                }
            }
        }
    }
    return links_[parent];
}

bool Cascades::prepare_for(const std::string& table, EventType event) {
    // A source that logs cascades logs a row twice if a statement deletes it both directly and by one.
    if (event == EventType::delete_rows && mirror_.server().logs_cascades &&
        is_deleted_by_cascade(mirror_.find(table))) {
        mirror_.saved().set_row_count(table, std::nullopt);
    }
    if (links_from(table).empty()) {
        // A new row may take the key of one that is still to be deleted, whose deletion is then never counted.
        if (event != EventType::delete_rows && reach_.contains(table)) {
            mirror_.saved().set_row_count(table, std::nullopt);
        }
        return false;
    }
    // A row that is still to be deleted must pass that on before another takes its key.
    if (event != EventType::delete_rows && reach_.contains(table)) {
        resolve();
    }
    return event != EventType::write_rows;
}

std::vector<std::size_t> Cascades::referenced_columns(const Link& link) const {
    const SourceTable& parent = *mirror_.find(link.key.parent.table);
    return link.key.parent_columns.empty() ? parent.key() : parent.find_columns(link.key.parent_columns);
}

std::vector<std::size_t> Cascades::referenced_columns(const std::string& table) {
    std::set<std::size_t> all;
    for (const Link& link : links_from(table)) {
        const std::vector<std::size_t> columns = referenced_columns(link);
        all.insert(columns.begin(), columns.end());
    }
    return {all.begin(), all.end()};
}

void Cascades::note(const std::string& table, const Chunk& before, const Chunk* after) {
    if (after != nullptr) {
        resolve();  // The deletions so far mean the old keys.
        is_urgent_ = true;
    }
    add(table, before, after,
        Vector::constant(TypeId::uint64, Value::integer(++mirror_.progress().version), before.rows).flatten());
    if (is_urgent_) {
        resolve();
    }
}

void Cascades::add(const std::string& table, const Chunk& before, const Chunk* after, const Vector& versions) {
    for (const Link& link : std::vector(links_from(table))) {
        const Action action = after != nullptr ? link.key.on_update : link.key.on_delete;
        if (action == Action::none) {
            continue;
        }
        const std::vector<std::size_t> columns = referenced_columns(link);
        Chunk keys = columns_of(before, columns);
        const Chunk replacements = after != nullptr ? columns_of(*after, columns) : Chunk();
        const RowList changed = rows_that_differ(keys, after != nullptr ? &replacements : nullptr);
        if (changed.empty() && !columns.empty()) {
            continue;
        }
        keys.columns.push_back(versions);
        Effect& effect = pending_.emplace_back(Effect{.link = link,
                                                      .deletes = after == nullptr && action == Action::cascade,
                                                      .keys = keys.take(changed).compact()});
        if (after != nullptr && action == Action::cascade) {
            effect.replacements = replacements.take(changed).compact();
        }
        add_reach(link);
    }
}

void Cascades::add_reach(const Link& link) {
    const bool is_new = reach_.insert(link.child).second;
    for (const Link& next : links_from(link.child)) {
        const auto is_nulled = [&](const std::string& column) {
            return std::ranges::any_of(link.key.columns,
                                       [&](const std::string& own) { return is_same_name(own, column); });
        };
        is_urgent_ = is_urgent_ || (link.key.on_delete == Action::set_null &&
                                    std::ranges::any_of(next.key.parent_columns, is_nulled));
        if (is_new) {
            add_reach(next);
        }
    }
}

void Cascades::give_up_dependants(const std::string& table, bool deletes) {
    std::set<std::pair<std::string, bool>> seen;
    for (std::vector<std::pair<std::string, bool>> open = {{table, deletes}}; !open.empty();) {
        const auto [parent, is_deletion] = open.back();
        open.pop_back();
        for (const Link& link : std::vector(links_from(parent))) {
            const Action action = is_deletion ? link.key.on_delete : link.key.on_update;
            const std::pair next(link.child, is_deletion && action == Action::cascade);
            if (action != Action::none && seen.insert(next).second) {
                mirror_.give_up(link.child,
                                unseen_cascade(link.key, fmt::format("table \"{}\" is not followed", parent)));
                open.push_back(next);
            }
        }
    }
}

/// Deletions come first, since they compare the versions that rows had before any of this.
void Cascades::resolve() {
    while (!pending_.empty()) {
        const auto deletion = std::ranges::find(pending_, true, &Effect::deletes);
        const Effect& first = deletion != pending_.end() ? *deletion : pending_.front();
        const std::string child = first.link.child;
        const bool deletes = first.deletes;
        const auto chosen = std::ranges::stable_partition(
            pending_, [&](const Effect& effect) { return effect.link.child != child || effect.deletes != deletes; });
        const std::vector<Effect> effects(chosen.begin(), chosen.end());
        pending_.erase(chosen.begin(), chosen.end());
        try {
            resolve_table(child, effects);
        } catch (const Fault& fault) {
            mirror_.give_up(child, unseen_cascade(effects[0].link.key, fault.reason));
        }
        if (mirror_.find(child)->fault) {
            give_up_dependants(child, deletes);
        }
    }
    reach_.clear();
    is_urgent_ = false;
}

void Cascades::resolve_table(const std::string& child, const std::vector<Effect>& effects) {
    const TablePtr stored = mirror_.settled(child);
    if (!stored) {
        return;
    }
    std::map<std::string, std::vector<const Effect*>> by_key;
    for (const Effect& effect : effects) {
        by_key[effect.link.key.name].push_back(&effect);
    }
    std::vector<Probe> probes;
    for (const auto& [name, alike] : by_key) {
        std::vector<Chunk> keys;
        std::vector<Chunk> replacements;
        for (const Effect* effect : alike) {
            keys.push_back(effect->keys);
            if (effect->replacements) {
                replacements.push_back(*effect->replacements);
            }
        }
        const std::vector<std::size_t> columns = mirror_.find(child)->find_columns(alike[0]->link.key.columns);
        probes.push_back({KeyMatcher(concatenate(keys), *mirror_.find(child), *stored, columns), columns,
                          replacements.empty() ? std::nullopt : std::optional(concatenate(replacements))});
    }

    // A row may take the key that another leaves, so all new rows get a higher version than all deletions.
    const bool deletes = effects[0].deletes;
    const std::uint64_t version = mirror_.progress().version += 2;
    for (const PartView& view : current_parts(mirror_.transaction(), *stored)) {
        for (std::size_t block = 0; block < view.part->blocks(); ++block) {
            mirror_.transaction().cancellation().check();
            const std::optional<Reached> reached = reach_in_block(probes, view, block);
            RowWriter* writer = reached ? mirror_.writer(child) : nullptr;
            if (reached && writer != nullptr) {
                if (!deletes) {
                    require_no_inputs(*mirror_.find(child), probes);
                }
                writer->add(stamped(reached->before, -1, version - 1));
                writer->add(deletes ? Chunk() : stamped(reached->after, 1, version));
                add(child, reached->before, deletes ? nullptr : &reached->after,
                    deletes
                        ? reached->versions
                        : Vector::constant(TypeId::uint64, Value::integer(UINT64_MAX), reached->before.rows).flatten());
            }
        }
    }
}

}  // namespace howdah::mysql
