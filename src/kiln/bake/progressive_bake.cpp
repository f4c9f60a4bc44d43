#include "kiln/bake/progressive_bake.hpp"

#include <condition_variable>
#include <thread>

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

Error cancellation() { return {"the bake was cancelled", ErrorKind::Cancelled}; }

}  // namespace

// Runs the bake on its own thread. All state shared with the host's thread is under one lock.
class ProgressiveBake::Worker : private Pacer, private Progress {
public:
    struct State {
        bool cancelled = false, ended = false;
        const std::function<void()>* due = nullptr;  // For the next step to run.
        std::string stage;
        double fraction = 0;
        std::vector<std::string> warnings;
        std::shared_ptr<const BakedLighting> picture;
        Status status;
    };

    Worker(Scene scene, const BakeSettings& settings, Gatherer& gatherer, ProgressiveOptions options)
        : thread_(
              [this, scene = std::move(scene), settings, &gatherer, options = std::move(options),
               threads = threadCount()] { runOnThreads(threads, [&] { run(scene, settings, gatherer, options); }); }) {}

    /// Calls `use(state)` under the lock, and then wakes the worker.
    template <class Use>
    auto with(Use use) {
        const std::lock_guard lock(mutex_);
        changed_.notify_all();
        return use(state_);
    }

private:
    void run(const Scene& scene, const BakeSettings& settings, Gatherer& gatherer, const ProgressiveOptions& options) {
        gatherer.pace(this, options.rayBudget);
        Status status;
        try {
            status = attempt([&] {
                if (options.rayBudget == 0) refuse(ErrorKind::BadArgument, "a frame's budget must be at least one ray");
                const auto onPicture = [this](const auto& make) { publish(make()); };
                publish(bake(scene, settings, gatherer, *this, {options.leftOut, options.textures, onPicture}).value());
            });
        } catch (const std::exception& problem) {
            status = Error{problem.what()};
        }
        gatherer.pace(nullptr, 0);
        with([&](State& state) {
            state.ended = true;
            state.status = status;
            if (status) state.fraction = 1;
        });
    }

    // The old picture is freed outside the lock, so that a step never waits for that.
    void publish(BakedLighting lighting) {
        auto picture = std::make_shared<const BakedLighting>(std::move(lighting));
        with([&](State& state) { state.picture.swap(picture); });
    }

    Status inNextFrame(const std::function<void()>& work) override {
        std::unique_lock lock(mutex_);
        state_.due = &work;
        changed_.wait(lock, [&] { return !state_.due || state_.cancelled; });
        return std::exchange(state_.due, nullptr) ? cancellation() : Status();
    }

    void advanceBake(std::string_view stage, double /*fraction*/, double overall) override {
        with([&](State& state) {
            if (state.cancelled) throw Failure(cancellation());
            state.stage = stage;
            state.fraction = std::max(state.fraction, overall);
        });
    }

    void warn(std::string_view message) override {
        with([&](State& state) { state.warnings.emplace_back(message); });
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    State state_;
    std::jthread thread_;  // Last, so that it starts after the rest and is joined before.
};

ProgressiveBake::ProgressiveBake(Scene scene, const BakeSettings& settings, Gatherer& gatherer,
                                 ProgressiveOptions options)
    : worker_(std::make_unique<Worker>(std::move(scene), settings, gatherer, std::move(options))) {}

ProgressiveBake::~ProgressiveBake() { cancel(); }

bool ProgressiveBake::step() {
    return worker_->with([](Worker::State& state) {
        if (state.due && !state.cancelled) (*std::exchange(state.due, nullptr))();
        return !state.ended;
    });
}

void ProgressiveBake::cancel() {
    worker_->with([](Worker::State& state) { state.cancelled = true; });
}

double ProgressiveBake::fraction() const {
    return worker_->with([](Worker::State& state) { return state.fraction; });
}

std::string ProgressiveBake::stage() const {
    return worker_->with([](Worker::State& state) { return state.stage; });
}

std::vector<std::string> ProgressiveBake::takeWarnings() {
    return worker_->with([](Worker::State& state) { return std::exchange(state.warnings, {}); });
}

std::shared_ptr<const BakedLighting> ProgressiveBake::picture() const {
    return worker_->with([](Worker::State& state) { return state.picture; });
}

Status ProgressiveBake::status() const {
    return worker_->with([](Worker::State& state) { return state.status; });
}

}  // namespace kiln
