#pragma once

namespace tabletop {

// A node of an intrusive ring, and also a ring's head. It leaves its ring when destroyed, which is what lets a
// suspended coroutine be cancelled by destroying it.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { Unlink(); }

  bool empty() const { return next_ == this; }
  Link& front() const { return *next_; }
  Link& back() const { return *previous_; }

  // Moves `node` from wherever it is to the end of this ring.
  void PushBack(Link& node) {
    node.Unlink();
    node.previous_ = previous_;
    node.next_ = this;
    previous_->next_ = &node;
    previous_ = &node;
  }

  void Unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  Link* previous_ = this;
  Link* next_ = this;
};

}  // namespace tabletop
