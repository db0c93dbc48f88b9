#include "pool/labelling.h"
#include "rig.h"

namespace forebay::pool {
namespace {

class Labelled : public Rig {
protected:
  using Wanted = std::vector<LabelView>;

  // Fills the pool with one idle connection for each set of labels.
  void stock(const std::vector<Labels> &sets, int64_t max_size) {
    open(0, max_size);
    const auto held = borrow_many(sets.size());
    for (size_t index = 0; index < sets.size(); ++index) {
      Call(held[index]).resource().labels = sets[index];
    }
    release_all(held);
  }

  // The labels that a request gets, and those that it lacks.
  std::pair<Labels, Labels> ask(const Request &request) {
    Call call(borrow(request));
    return {labels_of(call), unmatched_labels_of(call)};
  }
  Labels got(const Wanted &wanted) { return ask({.labels = wanted}).first; }

  const Labels red{{"colour", "red"}};
  const Labels red_large{{"colour", "red"}, {"size", "large"}};
  const Labels blue_small{{"colour", "blue"}, {"size", "small"}};
};

TEST_F(Labelled, AnExactMatchComesBeforeACleanOne) {
  stock({{}, red, red_large}, 3);
  EXPECT_EQ(ask({.labels = Wanted{{"colour", "red"}}}), std::pair(red, Labels{}));
  EXPECT_EQ(ask({.labels = Wanted{{"colour", "red"}}}), std::pair(Labels{}, red));
  EXPECT_EQ(script->resets, 0);
}

TEST_F(Labelled, StateThatWasNotAskedAboutIsResetFirst) {
  settings.closest_match = true;
  stock({red_large, red}, 2);
  EXPECT_EQ(try_borrow(), 0U);
  EXPECT_EQ(got({{"size", "large"}}), Labels{});
  EXPECT_EQ(got({}), Labels{});
  EXPECT_EQ(script->resets, 2);
}

TEST_F(Labelled, APoolWithRoomKeepsThemAndGrowsUnlessThereIsNoTime) {
  stock({red}, 3);
  EXPECT_EQ(got({}), Labels{});
  EXPECT_EQ(script->resets, 0);
  EXPECT_EQ(ask({.timeout = 0s}).first, Labels{});
  EXPECT_EQ(script->resets, 1);
}

TEST_F(Labelled, TheClosestIsTheWeightiest) {
  settings.closest_match = true;
  settings.label_weights = {{"size", 5}};
  stock({{}, red_large, blue_small}, 3);
  const Wanted red_small{{"colour", "red"}, {"size", "small"}};
  EXPECT_EQ(ask({.labels = red_small}), std::pair(blue_small, red));
  EXPECT_EQ(got(red_small), red_large);
  EXPECT_EQ(got(red_small), Labels{});
}

TEST_F(Labelled, WithoutClosestMatchANearOneIsNotLent) {
  stock({red}, 1);
  EXPECT_EQ(got({{"colour", "red"}, {"size", "large"}}), Labels{});
}

TEST_F(Labelled, NeverCrossIdentities) {
  settings.closest_match = script->reauthenticates = true;
  stock({red}, 1);
  EXPECT_EQ(ask({.login = LoginView{"ann", "a"}, .labels = Wanted{{"colour", "red"}}}).first,
            Labels{});
  EXPECT_EQ(script->resets, 1);
}

TEST(LabelChanges, AddReplaceRemoveAndAreLimited) {
  const std::vector<LabelChange> changes{{"b", "2"}, {"c", std::nullopt}, {"a", "new"}};
  EXPECT_EQ(with_changes({{"a", "old"}, {"c", "3"}}, changes), (Labels{{"a", "new"}, {"b", "2"}}));
  std::vector<LabelChange> many;
  for (size_t count = 0; count <= kMostLabels; ++count) {
    many.push_back({std::to_string(count), ""});
  }
  EXPECT_EQ(status_of([&] { with_changes({}, many); }), FOREBAY_LIMIT_EXCEEDED);
}

} // namespace
} // namespace forebay::pool
