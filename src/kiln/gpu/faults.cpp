#include "kiln/gpu/faults.hpp"

#include <algorithm>

namespace kiln::gpu {

Error FaultLog::add(FaultKind kind, Error error) {
    const std::lock_guard lock(mutex_);
    faults_.emplace_back(kind, error);
    return error;
}

std::size_t FaultLog::size() const {
    const std::lock_guard lock(mutex_);
    return faults_.size();
}

bool FaultLog::has(FaultKind kind) const {
    const std::lock_guard lock(mutex_);
    return std::any_of(faults_.begin(), faults_.end(), [kind](const auto& fault) { return fault.first == kind; });
}

Status FaultLog::since(std::size_t first) const {
    const std::lock_guard lock(mutex_);
    const std::pair<FaultKind, Error>* worst = nullptr;
    for (std::size_t i = 0; i < faults_.size(); ++i) {
        const bool counts = i >= first || faults_[i].first >= FaultKind::Unresponsive;
        if (counts && (!worst || faults_[i].first > worst->first)) worst = &faults_[i];
    }
    return worst ? Status(worst->second) : Status();
}

}  // namespace kiln::gpu
