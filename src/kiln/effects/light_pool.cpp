#include "kiln/effects/light_pool.hpp"

#include <utility>

#include "kiln/effects/finite.hpp"

namespace kiln {

std::span<const LightPool::Lit> LightPool::update(std::span<const Contender> contenders, dvec3 eye,
                                                  double elapsedSeconds) {
    rank(contenders, eye);
    for (Seat& seat : seats_) {
        if (!seat.holder) seat = {seat.leaver, {}, 1 - seat.weight};
        seat.weight = std::min(seat.weight + within(float(elapsedSeconds / kHandOverSeconds), 0, 1), 1.0f);
        if (seat.weight == 1) seat.leaver = {};
    }
    seatChallengers(0);
    return list();
}

std::span<const LightPool::Lit> LightPool::reset(std::span<const Contender> contenders, dvec3 eye) {
    std::ranges::fill(seats_, Seat());
    rank(contenders, eye);
    seatChallengers(1);
    return list();
}

// Finds those that are seated again, by their ids, and queues the rest.
void LightPool::rank(std::span<const Contender> contenders, dvec3 eye) {
    before_ = seats_;
    for (Seat& seat : seats_) seat.holder = seat.leaver = {};
    const auto placeOf = [&](uint32_t id) -> Ranked* {
        for (size_t s = 0; s < seats_.size(); ++s) {
            if (before_[s].holder && before_[s].holder.id == id) return &seats_[s].holder;
            if (before_[s].leaver && before_[s].leaver.id == id) return &seats_[s].leaver;
        }
        return nullptr;
    };
    waiting_.clear();
    waiting_.reserve(contenders.size());
    for (uint32_t i = 0; i < contenders.size(); ++i) {
        const dvec3 away = contenders[i].position - eye;
        const Ranked ranked{contenders[i].candela / std::max(glm::dot(away, away), 1e-6), contenders[i].id, i};
        if (!(ranked.score > 0) || std::isinf(ranked.score)) continue;
        Ranked* place = placeOf(ranked.id);
        (place ? *place : waiting_.emplace_back()) = ranked;
    }
    const auto best = std::ptrdiff_t(std::min(waiting_.size(), seats_.size()));
    std::partial_sort(waiting_.begin(), waiting_.begin() + best, waiting_.end(),
                      [](const Ranked& a, const Ranked& b) { return a.beats(b); });
    waiting_.resize(size_t(best));
}

void LightPool::seatChallengers(float firstWeight) {
    auto sparesTaken = uint32_t(std::ranges::count_if(seats_, [](const Seat& seat) { return bool(seat.leaver); }));
    for (const Ranked& challenger : waiting_) {
        Seat* weakest = nullptr;
        for (Seat& seat : seats_) {
            if (!weakest || (weakest->holder && weakest->holder.beats(seat.holder))) weakest = &seat;
        }
        if (!weakest->holder) {
            *weakest = {challenger, {}, firstWeight};
            continue;
        }
        if (sparesTaken >= spares_ || weakest->weight < 1 || challenger.score < kChallengeRatio * weakest->holder.score)
            return;
        *weakest = {challenger, weakest->holder, 0};
        ++sparesTaken;
    }
}

std::span<const LightPool::Lit> LightPool::list() {
    lit_.clear();
    lit_.reserve(seats_.size() + spares_);
    for (uint32_t s = 0; s < seats_.size(); ++s) {
        const Seat& seat = seats_[s];
        if (seat.holder) lit_.push_back({seat.holder.contender, s, seat.weight});
        if (seat.leaver) lit_.push_back({seat.leaver.contender, s, 1 - seat.weight});
    }
    return lit_;
}

}  // namespace kiln
