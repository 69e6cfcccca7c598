#pragma once
#include <cstring>
#include <span>

#include "core/bytes.h"
#include "core/vector_builder.h"
#include "exec/aggregates/aggregator.h"

namespace howdah {

/// States that are one object for each group. `State{}` has seen no row.
template <typename State>
class ObjectStates : public States {
public:
    void resize(std::size_t groups) final { states_.resize(groups); }

    void merge(const States& other, Selection from, Selection to) final {
        const auto& sources = static_cast<const ObjectStates&>(other).states_;
        for (std::size_t index = 0; index < from.size(); ++index) {
            merge_one(states_[to[index]], sources[from[index]]);
        }
    }

    Vector serialize(Selection groups) const final {
        VectorBuilder states(TypeId::string);
        for (const std::uint32_t group : groups) {
            ByteWriter out;
            write(states_[group], out);
            states.append_string(out.bytes());
        }
        return states.finish();
    }

    void merge_serialized(std::span<const std::string_view> states, Selection groups) final {
        for (std::size_t index = 0; index < states.size(); ++index) {
            ByteReader in(states[index]);
            read_into(states_[groups[index]], in);
        }
    }

protected:
    virtual void merge_one(State& state, const State& other) const = 0;
    virtual void write(const State& state, ByteWriter& out) const = 0;
    /// Reads to the end what `write` wrote, and merges it.
    virtual void read_into(State& state, ByteReader& in) const = 0;

    CountedVector<State> states_;
};

template <typename Record>
void write_records(const CountedVector<Record>& records, ByteWriter& out) {
    out.write_raw({reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)});
}

/// Appends all that is left of `in` to `records`.
template <typename Record>
void read_records(ByteReader& in, CountedVector<Record>& records) {
    while (!in.at_end()) {
        records.push_back(in.read_fixed<Record>());
    }
}

}  // namespace howdah
