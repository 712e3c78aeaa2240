# Every sentence is sent to this server. docs/own-reports.md describes the loop from here to an extractor of your own.
_target_: rexkg.extraction.llm.LLMExtractor
_convert_: all
base_url: ???  # of any OpenAI-compatible server with structured output, such as http://localhost:8000/v1
model: ???  # stored answers go by this name, so give each model its own
api_key_env: OPENAI_API_KEY  # the variable that holds the key, if the server wants one
budget: 20000000  # a run whose estimate is over this many tokens does not start; 0 only shows the estimate
concurrency: 8
requests_per_minute: null  # a Retry-After is honoured in any case
retries: 6
timeout: 120  # seconds for one request
skip_failed: false  # true leaves out sentences that get no usable answer, instead of stopping
prompts: null  # a folder with entities.txt and relations.txt; null is rexkg/assets/prompts
request:  # goes into every request; null leaves a setting out
  temperature: 0
  max_completion_tokens: 2048
