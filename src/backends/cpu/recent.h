// What a compiled graph keeps between runs, for several threads at once.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace fovea::cpu {

// An LRU cache. One thread can make a value while the others use theirs.
template <typename Key, typename Value>
class Recent {
 public:
  template <typename Make>
  std::shared_ptr<const Value> get(const Key& key, const Make& make) {
    const std::shared_ptr<Slot> slot = find(key);
    const std::scoped_lock lock(slot->mutex);
    if (!slot->value) slot->value = std::make_shared<const Value>(make());
    return slot->value;
  }

 private:
  static constexpr std::size_t kCapacity = 24;
  struct Slot {
    std::mutex mutex;
    std::shared_ptr<const Value> value;
  };
  using Entry = std::pair<Key, std::shared_ptr<Slot>>;

  std::shared_ptr<Slot> find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(slots_, key, &Entry::first); found != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, found);
    } else {
      slots_.emplace_front(key, std::make_shared<Slot>());
      if (slots_.size() > kCapacity) slots_.pop_back();
    }
    return slots_.front().second;
  }

  std::mutex mutex_;
  std::list<Entry> slots_;  // The most recently used first.
};

// Workspaces that no run is using.
template <typename Workspace>
class Pool {
 public:
  Workspace take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return {};
    Workspace workspace = std::move(idle_.back());
    idle_.pop_back();
    return workspace;
  }
  void give_back(Workspace workspace) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(workspace));
  }

 private:
  std::mutex mutex_;
  std::vector<Workspace> idle_;
};

}  // namespace fovea::cpu
