#pragma once
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mysql/copy/mirror.h"

namespace howdah::mysql {

/// Why the cascades that reach a table cannot be followed, if they start in another database.
std::optional<Fault> foreign_cascade(const SourceTable& table, const Mirror& mirror);

/// Does to a copy what InnoDB's foreign keys do to the source, since the binlog does not show it: ON DELETE and
/// ON UPDATE, with CASCADE or SET NULL.
///
/// Finding the rows that refer to a key takes a scan of their table, so deletions are gathered. That is exact because
/// a deletion applies only to rows whose version is lower than its own: any other has been written since.
class Cascades {
public:
    explicit Cascades(Mirror& mirror) : mirror_(mirror) {}

    /// Call this before a rows event, and `note` after it if this says that the table has dependants.
    bool prepare_for(const std::string& table, EventType event);
    /// The positions of the columns that dependants refer to.
    std::vector<std::size_t> referenced_columns(const std::string& table);
    /// `before` has those columns, in their places, of rows that were deleted or were updated to those of `after`.
    void note(const std::string& table, const Chunk& before, const Chunk* after);
    /// For changes to a table whose rows are not known.
    void give_up_dependants(const std::string& table, bool deletes);

    /// Applies all that was noted. Call it before a commit, and before a definition changes.
    void resolve();

private:
    /// One foreign key that has an action.
    struct Link {
        std::string child;
        ForeignKey key;
    };

    /// What is still to be done through one link.
    struct Effect {
        Link link;
        bool deletes = false;
        /// The keys that have gone, and in a last column the version at which each went.
        Chunk keys;
        /// What takes their place. Nothing for NULL.
        std::optional<Chunk> replacements;
    };

    const std::vector<Link>& links_from(const std::string& parent);
    std::vector<std::size_t> referenced_columns(const Link& link) const;
    void add(const std::string& table, const Chunk& before, const Chunk* after, const Vector& versions);
    void add_reach(const Link& link);
    void resolve_table(const std::string& child, const std::vector<Effect>& effects);

    Mirror& mirror_;
    std::map<std::string, std::vector<Link>> links_;
    std::optional<std::uint64_t> links_generation_;
    std::vector<Effect> pending_;
    /// The tables that what is pending may change.
    std::set<std::string> reach_;
    /// Whether it may change a key that others refer to, and so cannot wait.
    bool is_urgent_ = false;
};

}  // namespace howdah::mysql
