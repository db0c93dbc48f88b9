#pragma once

namespace forebay::pool {

template <typename Item> struct Link {
  Item *before = nullptr;
  Item *after = nullptr;
};

// A list through links that the items hold, so that no change allocates.
template <typename Item, Link<Item> Item::*kLink> class Chain {
public:
  Item *front() const { return front_; }
  Item *back() const { return back_; }
  static Item *after(const Item &item) { return (item.*kLink).after; }

  void push_front(Item &item) { insert(nullptr, item, front_); }
  void push_back(Item &item) { insert(back_, item, nullptr); }
  void remove(Item &item) { join((item.*kLink).before, (item.*kLink).after); }

private:
  void insert(Item *before, Item &item, Item *after) {
    join(before, &item);
    join(&item, after);
  }

  void join(Item *first, Item *second) {
    (first != nullptr ? (first->*kLink).after : front_) = second;
    (second != nullptr ? (second->*kLink).before : back_) = first;
  }

  Item *front_ = nullptr;
  Item *back_ = nullptr;
};

} // namespace forebay::pool
