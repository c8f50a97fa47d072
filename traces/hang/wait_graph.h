// Who waits for whom. Vertices are numbered from 0; an edge leads from a waiter to a supplier.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace attnsim::trace {

class WaitGraph {
 public:
  using Vertices = std::vector<std::size_t>;

  /// `suppliers[v]` lists the ends of the edges that leave `v`.
  explicit WaitGraph(const std::vector<Vertices>& suppliers);
  ~WaitGraph();

  /// The strongly connected components that no edge leaves, each in ascending order.
  std::vector<Vertices> sinks() const;

  /// A shortest way from `start` back to it, beginning with `start`; just `start` if there is none.
  Vertices shortest_cycle(std::size_t start) const;

  /// For each vertex, whether it is one of `targets` or leads to one.
  std::vector<bool> leads_to(const Vertices& targets) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

}  // namespace attnsim::trace
