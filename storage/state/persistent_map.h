#pragma once
#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace howdah {

/// An ordered map whose copies cost nothing and share their structure: a change copies one path of an AVL tree.
/// Different copies may be used on different threads.
template <typename Key, typename Mapped>
class PersistentMap {
public:
    std::size_t size() const { return root_ ? root_->size : 0; }
    bool empty() const { return !root_; }

    /// Null if there is none. Valid until this copy changes.
    const Mapped* find(const Key& key) const {
        const Node* node = root_.get();
        while (node && node->key != key) {
            node = key < node->key ? node->left.get() : node->right.get();
        }
        return node ? &node->value : nullptr;
    }

    /// Requires: not empty.
    const Key& first_key() const { return leftmost(root_.get()).key; }

    void put(const Key& key, Mapped value) { root_ = with(root_, key, std::move(value)); }
    void erase(const Key& key) { root_ = without(root_, key); }

    /// Calls `visit(key, value)` in the order of keys.
    template <typename Visit>
    void for_each(const Visit& visit) const {
        walk(root_.get(), nullptr, nullptr, visit);
    }

    /// The same for keys in [begin, end).
    template <typename Visit>
    void for_each_between(const Key& begin, const Key& end, const Visit& visit) const {
        walk(root_.get(), &begin, &end, visit);
    }

private:
    struct Node;
    using Link = std::shared_ptr<const Node>;
    struct Node {
        Key key;
        Mapped value;
        Link left;
        Link right;
        std::size_t size;
        int height;
    };

    static int height_of(const Link& node) { return node ? node->height : 0; }
    static const Node& leftmost(const Node* node) { return node->left ? leftmost(node->left.get()) : *node; }

    static Link join(Link left, const Key& key, Mapped value, Link right) {
        const std::size_t size = 1 + (left ? left->size : 0) + (right ? right->size : 0);
        const int height = 1 + std::max(height_of(left), height_of(right));
        return std::make_shared<const Node>(
            Node{key, std::move(value), std::move(left), std::move(right), size, height});
    }

    static Link join(Link left, const Node& entry, Link right) {
        return join(std::move(left), entry.key, entry.value, std::move(right));
    }

    /// Requires: the heights of `left` and `right` differ by at most two.
    static Link join_balanced(const Link& left, const Node& entry, const Link& right) {
        if (height_of(left) > height_of(right) + 1) {
            const Link& inner = left->right;
            if (height_of(left->left) >= height_of(inner)) {
                return join(left->left, *left, join(inner, entry, right));
            }
            return join(join(left->left, *left, inner->left), *inner, join(inner->right, entry, right));
        }
        if (height_of(right) > height_of(left) + 1) {
            const Link& inner = right->left;
            if (height_of(right->right) >= height_of(inner)) {
                return join(join(left, entry, inner), *right, right->right);
            }
            return join(join(left, entry, inner->left), *inner, join(inner->right, *right, right->right));
        }
        return join(left, entry, right);
    }

    static Link with(const Link& node, const Key& key, Mapped&& value) {
        if (!node) {
            return join(nullptr, key, std::move(value), nullptr);
        }
        if (key == node->key) {
            return join(node->left, key, std::move(value), node->right);
        }
        return key < node->key ? join_balanced(with(node->left, key, std::move(value)), *node, node->right)
                               : join_balanced(node->left, *node, with(node->right, key, std::move(value)));
    }

    static Link without(const Link& node, const Key& key) {
        if (!node) {
            return nullptr;
        }
        if (key != node->key) {
            return key < node->key ? join_balanced(without(node->left, key), *node, node->right)
                                   : join_balanced(node->left, *node, without(node->right, key));
        }
        if (!node->right) {
            return node->left;
        }
        const Node& successor = leftmost(node->right.get());
        return join_balanced(node->left, successor, without(node->right, successor.key));
    }

    template <typename Visit>
    static void walk(const Node* node, const Key* begin, const Key* end, const Visit& visit) {
        if (!node) {
            return;
        }
        const bool too_low = begin && node->key < *begin;
        const bool too_high = end && !(node->key < *end);
        if (!too_low) {
            walk(node->left.get(), begin, end, visit);
        }
        if (!too_low && !too_high) {
            visit(node->key, node->value);
        }
        if (!too_high) {
            walk(node->right.get(), begin, end, visit);
        }
    }

    Link root_;
};

}  // namespace howdah
