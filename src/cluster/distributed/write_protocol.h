// The conversation in which a coordinator stages inserts on one replica of a shard. Each message begins with a Step.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "cluster/configuration.h"
#include "core/bytes.h"

namespace howdah::cluster {

inline constexpr std::string_view stage_service = "stage";
/// The coordinator's. Is given a write's id, and answers with a Decision.
inline constexpr std::string_view decision_service = "decision";
/// A shard's. Answers with the ids of the writes that it has not settled.
inline constexpr std::string_view unsettled_service = "unsettled";

enum class Step : std::uint8_t {
    open,     // An Opening. It comes first.
    begin,    // An insert: the Caller, the database, the table and the columns. Answered.
    rows,     // Chunks.
    end,      // Of the insert. Answered. If that is an error, the insert is undone and the conversation goes on.
    undo,     // How many of the inserts to keep. It may stand in place of `end`.
    prepare,  // Answered once the shard can commit, whatever happens to it.
    commit,   // Answered.
};

/// The answer to `end` from a shard that knew the token of the insert.
inline constexpr std::string_view repeated_insert = "repeated";

enum class Decision : std::uint8_t { pending, commit, abort };

struct Opening {
    static Opening read(ByteReader& in) {
        return {std::string(in.read_string()), std::string(in.read_string()), Address::parse(in.read_string()),
                std::string(in.read_string())};
    }
    void write(ByteWriter& out) const {
        out.write_string(write_id);
        out.write_string(name);
        out.write_string(coordinator.text());
        out.write_string(user);
    }

    std::string write_id;
    /// Of this conversation, among all that there ever are. It is the write's id, a dash and a number.
    std::string name;
    Address coordinator;
    std::string user;
};

inline ByteWriter message_of(Step step) {
    ByteWriter out;
    out.write_fixed(step);
    return out;
}

inline Step step_of(std::string_view message) {
    return ByteReader(message).read_fixed<Step>();
}

/// What follows a message's Step.
inline ByteReader body_of(std::string_view message) {
    return ByteReader(message.substr(sizeof(Step)));
}

}  // namespace howdah::cluster
