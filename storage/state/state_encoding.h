// Changes as the log holds them, and the tree as a checkpoint holds it. The rows of in-memory parts are in both.
// Parts on disk are read back without `rows`: recovery opens those that are left at the end.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "storage/state/root.h"

namespace howdah {

/// Leaves out those that are not logged. Encodings may be joined end to end.
std::string encode_changes(std::span<const ChangePtr> changes);
void replay_changes(std::string_view bytes, const ObjectDecoder& decode_object, Root& root);
/// Reads changes that all concern `object`, which is as it was before them.
std::vector<Change> decode_changes(std::string_view bytes, const ObjectDecoder& decode_object, ObjectPtr object);

/// Leaves out the contents of tables that are not durable.
void write_root(ByteWriter& out, const Root& root);
Root read_root(ByteReader& in, const ObjectDecoder& decode_object);

}  // namespace howdah
