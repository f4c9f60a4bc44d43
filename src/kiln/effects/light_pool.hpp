#pragma once

#include <span>
#include <vector>

#include "kiln/core/math.hpp"

namespace kiln {

/// Hands a few real lights to the best of thousands of fires, by candela over distance squared, with ties to the lesser
/// id. A light changes hands by fading across to a spare. It allocates only while the number of fires grows.
class LightPool {
public:
    static constexpr float kChallengeRatio = 1.15f;  ///< How much better a challenger must be.
    static constexpr double kHandOverSeconds = 0.35;

    /// One with no light, or with anything that is not finite, gets none.
    struct Contender {
        uint32_t id = 0;
        dvec3 position = dvec3(0);
        float candela = 0;  ///< Its mean, or flicker would trade lights back and forth.
    };

    struct Lit {
        uint32_t contender = 0;  ///< An index into those of this update.
        uint32_t seat = 0;       ///< The two ends of a hand-over share one, and their weights sum to 1.
        float weight = 0;
    };

    /// `spares` is how many hand-overs may run at once.
    explicit LightPool(uint32_t lights = 16, uint32_t spares = 4) : seats_(lights), spares_(spares) {}

    /// Valid until the next call. An empty seat fades in.
    std::span<const Lit> update(std::span<const Contender> contenders, dvec3 eye, double elapsedSeconds);

    /// Forgets the past and seats the best at once, as after a cut.
    std::span<const Lit> reset(std::span<const Contender> contenders, dvec3 eye);

private:
    struct Ranked {
        double score = 0;
        uint32_t id = 0, contender = kNone;

        explicit operator bool() const { return contender != kNone; }
        bool beats(const Ranked& other) const { return score != other.score ? score > other.score : id < other.id; }
    };

    struct Seat {
        Ranked holder, leaver;
        float weight = 0;  // The holder's.
    };

    void rank(std::span<const Contender> contenders, dvec3 eye);
    void seatChallengers(float firstWeight);
    std::span<const Lit> list();

    std::vector<Seat> seats_, before_;
    uint32_t spares_;
    std::vector<Ranked> waiting_;  // The best that have no seat, in order.
    std::vector<Lit> lit_;
};

}  // namespace kiln
