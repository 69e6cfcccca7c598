#include "storage/state/recovery.h"

#include <algorithm>
#include <future>
#include <set>

#include "storage/state/background.h"
#include "storage/state/checkpoint.h"
#include "storage/state/state_encoding.h"

namespace howdah {
namespace {

/// The checkpoint comes last, so a folder without one holds nothing that was committed.
void set_up(const DataFolder& folder) {
    FileSystem& files = folder.files();
    // The server removes what it does not know from these, so they must not be someone else's.
    for (const Path& own : {folder.store(), folder.temporary(), folder.links()}) {
        if (!files.list(own).empty()) {
            throw Error(SqlState::data_corrupted, "folder \"{}\" is not empty, but file \"{}\" is missing",
                        own.string(), folder.checkpoint().string())
                .with_hint("Choose an empty folder with --data, or restore this one from a backup.");
        }
        files.create_folders(own);
    }
    Log::create(files, folder.log());
    files.sync_folder(folder.path());
    write_checkpoint(folder, {std::make_shared<const Root>()});
}

/// A part of the tree whose files are yet to be opened.
struct FoundPart {
    ObjectPtr table;
    StoredPart part;
    Path place;
};

/// Brings a table's folders in line with the tree, and adds its parts to `found`. Adds to `kept` the temporary folders
/// that are still needed because a rename failed, as it may on a full disk.
void arrange_table(DataFolder& folder, const ObjectPtr& table, const TableState& state, std::vector<FoundPart>& found,
                   std::set<Path>& kept) {
    FileSystem& files = folder.files();
    std::set<std::string> names;
    for (const StoredPartPtr& stored : state.active_parts()) {
        if (stored->in_memory) {
            continue;
        }
        names.insert(stored->name.text());
        Path place = folder.part(table->id, stored->name);
        const Path temporary = folder.temporary(stored->id);
        if (files.exists(temporary) && !attempt("rename a part", [&] {
                folder.prepare_table(table->id);
                files.remove(place);
                files.rename(temporary, place);
            })) {
            place = *kept.insert(temporary).first;
        }
        found.push_back({table, *stored, std::move(place)});
    }
    for (const std::string& name : files.list(folder.table(table->id))) {
        if (!names.contains(name) && PartName::parse(name)) {
            files.remove(folder.table(table->id) / name);
        }
    }
    state.errands.for_each([&](PartId id, const Errand& /*errand*/) { kept.insert(folder.temporary(id)); });
}

/// After a reboot this mostly waits for the disk, so it takes more threads than the pool may have.
void open_parts(FileSystem& files, std::span<FoundPart> found) {
    constexpr std::size_t most_threads = 16;
    constexpr std::size_t least_parts_per_thread = 100;
    const std::size_t share = std::max(least_parts_per_thread, found.size() / most_threads + 1);
    const auto open_share = [&](std::size_t first) {
        for (auto& [table, part, place] : found.subspan(first, std::min(share, found.size() - first))) {
            part.rows = DiskPart::open(files, place, table->format->layout, part.row_count);
        }
    };
    std::vector<std::future<void>> others;
    for (std::size_t first = share; first < found.size(); first += share) {
        others.push_back(std::async(std::launch::async, open_share, first));
    }
    open_share(0);
    std::ranges::for_each(others, &std::future<void>::get);
}

void restore_folders(DataFolder& folder, Root& root) {
    FileSystem& files = folder.files();
    std::vector<FoundPart> found;
    std::set<Path> kept;
    const std::vector<ObjectPtr> objects = root.definitions.all();
    for (const ObjectPtr& object : objects) {
        if (object->has_durable_rows()) {
            kept.insert(folder.table(object->id));
            arrange_table(folder, object, root.tables[object->id], found, kept);
        }
    }
    open_parts(files, found);
    for (FoundPart& each : found) {
        root.tables[each.table->id].add(std::make_shared<const StoredPart>(std::move(each.part)));
    }
    for (const Path& parent : {folder.temporary(), folder.store()}) {
        files.create_folders(parent);
        for (const std::string& name : files.list(parent)) {
            if (!kept.contains(parent / name)) {
                files.remove(parent / name);
            }
        }
        // Ids that no commit holds are given out again, so what lay under them must not come back.
        files.sync_folder(parent);
    }
    attempt("link the tables' folders", [&] {
        files.remove(folder.links());
        for (const ObjectPtr& object : objects) {
            folder.link(root.definitions, *object);
        }
    });
}

}  // namespace

Recovered recover(DataFolder& folder, const ObjectDecoder& decode_object) {
    if (!folder.files().exists(folder.checkpoint())) {
        set_up(folder);
    }
    folder.files().sync_folder(folder.path());  // A killed process may have left a checkpoint that is not durable.
    const Checkpoint checkpoint = read_checkpoint(folder, decode_object);
    Root root = *checkpoint.root;
    Recovered recovered;
    recovered.log =
        std::make_unique<Log>(folder.files(), folder.log(), checkpoint.sequence, [&](std::string_view frame) {
            replay_changes(frame, decode_object, root);
            recovered.replayed_bytes += frame.size();
        });
    restore_folders(folder, root);
    recovered.root = std::make_shared<const Root>(std::move(root));
    return recovered;
}

}  // namespace howdah
