#include "traces/hang/wait_graph.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range.hpp>
#include <unordered_map>

namespace attnsim::trace {

struct WaitGraph::Graph {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS> edges;
};

WaitGraph::WaitGraph(const std::vector<Vertices>& suppliers) : graph_(std::make_unique<Graph>()) {
  for (std::size_t waiter = 0; waiter < suppliers.size(); ++waiter) boost::add_vertex(graph_->edges);
  for (std::size_t waiter = 0; waiter < suppliers.size(); ++waiter) {
    for (const std::size_t supplier : suppliers[waiter]) boost::add_edge(waiter, supplier, graph_->edges);
  }
}

WaitGraph::~WaitGraph() = default;

std::vector<WaitGraph::Vertices> WaitGraph::sinks() const {
  const auto& graph = graph_->edges;
  Vertices component_of(boost::num_vertices(graph));
  if (component_of.empty()) return {};
  std::vector<Vertices> components(boost::strong_components(graph, component_of.data()));
  for (std::size_t vertex = 0; vertex < component_of.size(); ++vertex) {
    components[component_of[vertex]].push_back(vertex);
  }
  for (const auto& edge : boost::make_iterator_range(boost::edges(graph))) {
    const std::size_t from = component_of[boost::source(edge, graph)];
    if (from != component_of[boost::target(edge, graph)]) components[from].clear();
  }
  std::erase(components, Vertices{});
  return components;
}

WaitGraph::Vertices WaitGraph::shortest_cycle(std::size_t start) const {
  // Boost's search would colour the whole graph for each of many small cycles.
  std::unordered_map<std::size_t, std::size_t> reached_from;
  Vertices queue = {start};
  for (std::size_t next = 0; next < queue.size() && !reached_from.contains(start); ++next) {
    const std::size_t waiter = queue[next];
    for (const std::size_t supplier : boost::make_iterator_range(boost::adjacent_vertices(waiter, graph_->edges))) {
      if (reached_from.emplace(supplier, waiter).second) queue.push_back(supplier);
    }
  }
  Vertices cycle;
  if (reached_from.contains(start)) {
    for (std::size_t vertex = reached_from[start]; vertex != start; vertex = reached_from[vertex]) {
      cycle.push_back(vertex);
    }
  }
  cycle.push_back(start);
  std::reverse(cycle.begin(), cycle.end());
  return cycle;
}

std::vector<bool> WaitGraph::leads_to(const Vertices& targets) const {
  std::vector<bool> leads(boost::num_vertices(graph_->edges));
  for (Vertices pending = targets; !pending.empty();) {
    const std::size_t supplier = pending.back();
    pending.pop_back();
    if (leads[supplier]) continue;
    leads[supplier] = true;
    const auto [first, last] = boost::inv_adjacent_vertices(supplier, graph_->edges);
    pending.insert(pending.end(), first, last);
  }
  return leads;
}

}  // namespace attnsim::trace
