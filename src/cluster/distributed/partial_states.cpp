#include "cluster/distributed/partial_states.h"

#include "exec/aggregates/aggregator.h"

namespace howdah::cluster {
namespace {

enum class Role : std::uint8_t { gives_states, takes_states, renames_result };

/// The states of another function, with their input or their output changed.
class RelayedStates final : public States {
public:
    RelayedStates(std::unique_ptr<States> inner, Role role, Type result)
        : inner_(std::move(inner)), role_(role), result_(std::move(result)) {}

    void resize(std::size_t groups) override { inner_->resize(groups); }

    void add(std::span<const Vector> arguments, const Groups& groups) override {
        if (role_ != Role::takes_states) {
            inner_->add(arguments, groups);
            return;
        }
        CountedVector<std::uint32_t> group_of_row(groups.rows());
        groups.for_each_row([&](std::uint32_t group, std::size_t row) { group_of_row[row] = group; });
        const Vector states = arguments[0].flatten();
        inner_->merge_serialized({states.values<std::string_view>(), group_of_row.size()}, group_of_row);
    }

    void merge(const States& other, Selection from, Selection to) override {
        inner_->merge(*static_cast<const RelayedStates&>(other).inner_, from, to);
    }

    Vector results(Selection groups) const override {
        return (role_ == Role::gives_states ? inner_->serialize(groups) : inner_->results(groups)).with_type(result_);
    }

    Vector serialize(Selection groups) const override { return inner_->serialize(groups); }
    void merge_serialized(std::span<const std::string_view> states, Selection groups) override {
        inner_->merge_serialized(states, groups);
    }

private:
    std::unique_ptr<States> inner_;
    Role role_;
    Type result_;
};

struct Relay {
    std::unique_ptr<States> operator()() const {
        return std::make_unique<RelayedStates>(inner->aggregator->make_states(), role, result);
    }

    AggregatePointer inner;
    Role role;
    Type result;
};

AggregatePointer relayed(const Relay& relay, std::string_view suffix, std::vector<Type> parameters) {
    const Aggregator& inner = *relay.inner->aggregator;
    const Aggregator aggregator{.result = relay.result,
                                .make_states = relay,
                                .reads_arguments = inner.reads_arguments || relay.role == Role::takes_states,
                                .shows_order = inner.shows_order,
                                .keeps_values = inner.keeps_values};
    return std::make_shared<const BoundAggregate>(
        BoundAggregate{.name = relay.inner->name + std::string(suffix),
                       .result = relay.result,
                       .parameters = std::move(parameters),
                       .aggregator = std::make_shared<const Aggregator>(aggregator)});
}

}  // namespace

AggregatePointer giving_states(const AggregatePointer& whole) {
    return relayed({whole, Role::gives_states, TypeId::string}, "State", whole->parameters);
}

AggregatePointer taking_states(const AggregatePointer& whole) {
    return relayed({whole, Role::takes_states, whole->result}, "Merge", {TypeId::string});
}

AggregatePointer with_result_type(const AggregatePointer& function, const Type& result) {
    return relayed({function, Role::renames_result, result}, "", function->parameters);
}

AggregatePointer whole_of(const BoundAggregate& function) {
    const auto* relay = function.aggregator->make_states.target<Relay>();
    return relay != nullptr && relay->role == Role::gives_states ? relay->inner : nullptr;
}

}  // namespace howdah::cluster
