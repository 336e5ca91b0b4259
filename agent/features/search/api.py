"""What other features may use of search."""

from agent.features.search.engine_pool import Engines, ask_engines
from agent.features.search.engines.contract import Hit, Status
from agent.features.search.engines.registry import engine_named
from agent.features.search.merging import Answer, of_one_engine
from agent.features.search.ranking.meaning import Sense
from agent.features.search.scoring import judge_results
from agent.features.search.wrappers import destination
