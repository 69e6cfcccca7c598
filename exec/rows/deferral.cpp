#include "exec/rows/deferral.h"

#include <algorithm>
#include <ranges>

namespace howdah {
namespace {

// Both are participants of the transaction, so a rollback to a savepoint takes them back.

struct DeferredCheck final : Participant {
    DeferredCheck(ConstraintId its_constraint, ConstraintCheck its_check)
        : constraint(its_constraint), check(std::move(its_check)) {}

    void prepare(Transaction& transaction) override {
        if (std::optional<Error> violation = check(transaction)) {
            throw std::move(*violation);
        }
    }
    void committed() override {}

    ConstraintId constraint;
    ConstraintCheck check;
};

struct DeferralChoice final : Participant {
    DeferralChoice(std::vector<ConstraintId> its_constraints, bool defers)
        : constraints(std::move(its_constraints)), deferred(defers) {}

    void prepare(Transaction& /*transaction*/) override {}
    void committed() override {}
    bool covers(ConstraintId constraint) const {
        return constraints.empty() || std::ranges::count(constraints, constraint) > 0;
    }

    std::vector<ConstraintId> constraints;
    bool deferred;
};

bool is_deferred(ConstraintId constraint, Deferral deferral, const Transaction& transaction) {
    if (deferral == Deferral::not_deferrable) {
        return false;
    }
    for (const auto& participant : std::views::reverse(transaction.participants())) {
        const auto* choice = dynamic_cast<const DeferralChoice*>(participant.get());
        if (choice != nullptr && choice->covers(constraint)) {
            return choice->deferred;
        }
    }
    return deferral == Deferral::initially_deferred;
}

}  // namespace

void throw_or_defer(const Error& violation, ConstraintId constraint, Deferral deferral, ConstraintCheck check,
                    Transaction& transaction) {
    if (!is_deferred(constraint, deferral, transaction)) {
        throw violation;
    }
    transaction.enlist(std::make_unique<DeferredCheck>(constraint, std::move(check)));
}

void set_deferred(std::vector<ConstraintId> constraints, bool deferred, Transaction& transaction) {
    auto choice = std::make_unique<DeferralChoice>(std::move(constraints), deferred);
    for (const std::unique_ptr<Participant>& participant : transaction.participants()) {
        auto* waiting = deferred ? nullptr : dynamic_cast<DeferredCheck*>(participant.get());
        if (waiting != nullptr && choice->covers(waiting->constraint)) {
            waiting->prepare(transaction);
        }
    }
    transaction.enlist(std::move(choice));
}

}  // namespace howdah
