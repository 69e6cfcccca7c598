#pragma once
#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

namespace howdah {

/// An ordered map whose copies cost nothing and share their structure: a change copies those nodes on one path of an
/// AVL tree that other copies share. Different copies may be used on different threads.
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

    /// The value of `key`, which is default-made if there was none. It may be changed until this map is next copied.
    Mapped& operator[](const Key& key) { return place(root_, key); }
    void put(const Key& key, Mapped value) { place(root_, key) = std::move(value); }
    void erase(const Key& key) {
        if (find(key)) {
            erase(root_, Key(key));  // A copy, since `key` may lie in a node.
        }
    }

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
    using Link = std::shared_ptr<Node>;
    struct Node {
        Key key;
        Mapped value;
        Link left;
        Link right;
        std::size_t size = 1;
        int height = 1;
    };

    static int height_of(const Link& node) { return node ? node->height : 0; }
    static const Node& leftmost(const Node* node) { return node->left ? leftmost(node->left.get()) : *node; }

    /// Makes the node this map's alone, and so free to change. Requires: its parent is.
    static Node& own(Link& node) {
        // Dropping a copy of the link orders this thread after those that have dropped theirs.
        if (Link(node).use_count() > 2) {
            node = std::make_shared<Node>(*node);
        }
        return *node;
    }

    static void recount(Node& node) {
        node.size = 1 + (node.left ? node.left->size : 0) + (node.right ? node.right->size : 0);
        node.height = 1 + std::max(height_of(node.left), height_of(node.right));
    }

    using Side = Link Node::*;

    /// Puts the child on the `high` side in the place of `top`.
    static void rotate(Link& top, Side high, Side low) {
        own(own(top).*high);
        Link child = std::move(top.get()->*high);
        top.get()->*high = std::move(child.get()->*low);
        recount(*top);
        child.get()->*low = std::move(top);
        recount(*child);
        top = std::move(child);
    }

    /// Requires: `top` is owned, and the heights of its children differ by at most two.
    static void rebalance(Link& top) {
        recount(*top);
        const int lean = height_of(top->left) - height_of(top->right);
        if (lean < -1 || lean > 1) {
            const Side high = lean > 0 ? &Node::left : &Node::right;
            const Side low = lean > 0 ? &Node::right : &Node::left;
            if (Link& child = top.get()->*high; height_of(child.get()->*high) < height_of(child.get()->*low)) {
                rotate(child, low, high);
            }
            rotate(top, high, low);
        }
    }

    static Mapped& place(Link& top, const Key& key) {
        if (!top) {
            top = std::make_shared<Node>(Node{key});
            return top->value;
        }
        Node& node = own(top);
        if (key == node.key) {
            return node.value;
        }
        Mapped& value = place(key < node.key ? node.left : node.right, key);
        rebalance(top);  // The nodes on the way to the value are owned, so they stay where they are in memory.
        return value;
    }

    /// Requires: the key is there.
    static void erase(Link& top, const Key& key) {
        if (key == top->key && !top->right) {
            top = Link(top->left);
            return;
        }
        if (Node& node = own(top); key != node.key) {
            erase(key < node.key ? node.left : node.right, key);
        } else {
            const Node& successor = leftmost(node.right.get());
            node.key = successor.key;
            node.value = successor.value;
            erase(node.right, node.key);
        }
        rebalance(top);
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
