name: trustprop digest
description: What waits and whom to ask, what is new, and whom to thank. Run it daily.

inputs:
  key:
    description: A secret of 16 or more random characters, which encrypts the cache.
    required: true
  post:
    description: github, slack, discord, zulip or discourse. Without it, only the run's summary has the digest.
    default: ""
  to:
    description: The issue's number, or the link of the Discourse topic.
    default: ""
  webhook:
    description: The secret address of the Slack, Discord or Zulip webhook.
    default: ""
  days:
    description: The period of a digest.
    default: "7"
  mention:
    description: Notify the people whom the digest names.
    default: "false"
  private:
    description: Everyone in the chat or topic may read this private repository.
    default: "false"
  again:
    description: Post even if this period's digest was sent.
    default: "false"
  exclude:
    description: The usernames of people to erase, from a secret.
    default: ""
  request-reviewers:
    description: Request a review from the person suggested for each new pull request.
    default: "false"
  token:
    description: The token with which to read the repository and to post.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/trustprop-venv"
        "$RUNNER_TEMP/trustprop-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: name
      shell: bash
      run: |
        "$RUNNER_TEMP/trustprop-venv/bin/python" -I -m trustprop.action name

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/trustprop.gpg
        key: ${{ steps.name.outputs.caches }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.name.outputs.caches }}

    - name: Update the store and deliver the digest
      id: run
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        TRUSTPROP_WEBHOOK: ${{ inputs.webhook }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_POST: ${{ inputs.post }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_DAYS: ${{ inputs.days }}
        INPUT_MENTION: ${{ inputs.mention }}
        INPUT_PRIVATE: ${{ inputs.private }}
        INPUT_AGAIN: ${{ inputs.again }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_REQUEST_REVIEWERS: ${{ inputs.request-reviewers }}
      run: |
        "$RUNNER_TEMP/trustprop-venv/bin/python" -I -m trustprop.action run

    - if: always() && steps.run.outputs.sealed == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/trustprop.gpg
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Delete the older caches
      if: always() && steps.run.outputs.sealed == 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        CACHE_KEY: ${{ steps.cache.outputs.cache-primary-key }}
      run: |
        "$RUNNER_TEMP/trustprop-venv/bin/python" -I -m trustprop.action prune
