# The secrets that sbx-audit knows. The build compiles this file into the binary.
# docs/secrets.md explains the keys. Each format's `example` is a template that the tests fill in:
# {N:SET} is N random characters of a set.

# Variables that hold a secret, unless the value is a placeholder.
variables: [SESSION_TOKEN]

# Endings of names that hold a secret, if the value is plausible.
endings:
  - TOKEN
  - SECRET
  - PASSWORD
  - PASSWD
  - PASSPHRASE
  - _PASS
  - _PWD
  - API_KEY
  - APIKEY
  - ACCESS_KEY
  - AUTH_KEY
  - ENCRYPTION_KEY
  - MASTER_KEY
  - PRIVATE_KEY
  - SECRET_KEY
  - SECRET_KEY_BASE
  - SIGNING_KEY

formats:
  # Model providers
  - id: anthropic-api-key
    title: Anthropic API key
    anchors: [sk-ant-api]
    regex: 'sk-ant-api\d\d-[\w-]{40,200}'
    example: 'sk-ant-api03-{93:url}AA'
  - id: anthropic-admin-key
    title: Anthropic admin key
    anchors: [sk-ant-admin]
    regex: 'sk-ant-admin\d\d-[\w-]{40,200}'
    example: 'sk-ant-admin01-{93:url}AA'
  - id: anthropic-oauth-token
    title: Anthropic OAuth token
    anchors: [sk-ant-oat, sk-ant-ort]
    regex: 'sk-ant-o[ar]t\d\d-[\w-]{40,200}'
    example: 'sk-ant-oat01-{93:url}AA'
  - id: openai-project-key
    title: OpenAI project key
    anchors: [sk-proj-]
    regex: 'sk-proj-[\w-]{40,250}'
    example: 'sk-proj-{156:url}'
  - id: openai-service-key
    title: OpenAI service account key
    anchors: [sk-svcacct-]
    regex: 'sk-svcacct-[\w-]{40,250}'
    example: 'sk-svcacct-{156:url}'
  - id: openai-admin-key
    title: OpenAI admin key
    anchors: [sk-admin-]
    regex: 'sk-admin-[\w-]{40,250}'
    example: 'sk-admin-{124:url}'
    fenced: true
  - id: openai-user-key
    title: OpenAI user key
    anchors: [sk-]
    regex: 'sk-[[:alnum:]]{48}'
    example: 'sk-{48:alnum}'
    fenced: true
  - id: openrouter-api-key
    title: OpenRouter API key
    anchors: [sk-or-v1-]
    regex: 'sk-or-v1-[[:xdigit:]]{64}'
    example: 'sk-or-v1-{64:hex}'
  - id: groq-api-key
    title: Groq API key
    anchors: [gsk_]
    regex: 'gsk_[[:alnum:]]{52}'
    example: 'gsk_{52:alnum}'
    fenced: true
  - id: xai-api-key
    title: xAI API key
    anchors: [xai-]
    regex: 'xai-[[:alnum:]]{80}'
    example: 'xai-{80:alnum}'
    fenced: true
  - id: huggingface-token
    title: Hugging Face access token
    anchors: [hf_]
    regex: 'hf_[[:alnum:]]{34}'
    example: 'hf_{34:letter}'
    fenced: true
    published: true
  - id: huggingface-organization-token
    title: Hugging Face organization token
    anchors: [api_org_]
    regex: 'api_org_[[:alnum:]]{34}'
    example: 'api_org_{34:letter}'
    fenced: true

  # Clouds
  - id: google-api-key
    title: Google API key
    anchors: [AIza]
    regex: 'AIza[\w-]{35}'
    example: 'AIza{35:url}'
    fenced: true
    published: true
  - id: google-oauth-secret
    title: Google OAuth client secret
    anchors: [GOCSPX-]
    regex: 'GOCSPX-[\w-]{28}'
    example: 'GOCSPX-{28:url}'
    published: true
  - id: google-access-token
    title: Google OAuth access token
    anchors: [ya29.]
    regex: 'ya29\.(?:c\.)?[\w-]{50,2048}'
    example: 'ya29.{160:url}'
    published: true
  - id: aws-access-key-id
    title: AWS access key id
    anchors: [AKIA]
    regex: 'AKIA[A-Z\d]{16}'
    example: 'AKIA{16:base32}'
    fenced: true
    published: true
  - id: aws-temporary-key-id
    title: AWS temporary access key id
    anchors: [ASIA]
    regex: 'ASIA[A-Z\d]{16}'
    example: 'ASIA{16:base32}'
    fenced: true
    published: true
  - id: aws-secret-key
    title: AWS secret access key
    anchors: [secret_access_key, SECRET_ACCESS_KEY, SecretAccessKey, secretAccessKey]
    regex: '\w{15,17}[\\"'']{0,2}[ \t]{0,32}[=:>][ \t]{0,32}[\\"'']{0,2}([[:alnum:]+/]{40})(?![[:alnum:]+/=])'
    example: 'aws_secret_access_key = {40:base64}'
    published: true

  # Code hosts and package indexes
  - id: github-token
    title: GitHub personal access token
    anchors: [ghp_]
    regex: 'ghp_[[:alnum:]]{36}'
    example: 'ghp_{36:alnum}'
  - id: github-fine-grained-token
    title: GitHub fine-grained token
    anchors: [github_pat_]
    regex: 'github_pat_\w{82}'
    example: 'github_pat_{22:alnum}_{59:alnum}'
  - id: github-oauth-token
    title: GitHub OAuth token
    anchors: [gho_]
    regex: 'gho_[[:alnum:]]{36}'
    example: 'gho_{36:alnum}'
  - id: github-app-token
    title: GitHub app token
    anchors: [ghu_, ghs_]
    regex: 'gh[us]_(?:[[:alnum:]]{36}|\d{1,20}_[\w.-]{36,2048})'
    example: 'ghs_{36:alnum}'
  - id: github-refresh-token
    title: GitHub refresh token
    anchors: [ghr_]
    regex: 'ghr_[[:alnum:]]{36,76}'
    example: 'ghr_{76:alnum}'
  - id: gitlab-token
    title: GitLab personal access token
    anchors: [glpat-]
    regex: 'glpat-[\w-]{20,300}(?:\.[a-z\d]{2}){0,2}+[a-z\d]{0,7}'
    example: 'glpat-{20:url}'
  - id: npm-token
    title: npm access token
    anchors: [npm_]
    regex: 'npm_[[:alnum:]]{36}'
    example: 'npm_{36:alnum}'
    fenced: true
  - id: pypi-token
    title: PyPI API token
    anchors: [pypi-AgE]
    regex: 'pypi-AgE[\w-]{80,1024}'
    example: 'pypi-AgE{150:url}'
  - id: docker-token
    title: Docker access token
    anchors: [dckr_pat_, dckr_oat_]
    regex: 'dckr_[po]at_[\w-]{27,64}'
    example: 'dckr_pat_{27:url}'

  # Services
  - id: slack-bot-token
    title: Slack bot token
    anchors: [xoxb-]
    regex: 'xoxb-(?:\d{6,16}-){1,3}[[:alnum:]]{16,64}'
    example: 'xoxb-{12:digit}-{13:digit}-{24:alnum}'
  - id: slack-user-token
    title: Slack user token
    anchors: [xoxp-]
    regex: 'xoxp-(?:\d{6,16}-){2,4}[[:alnum:]]{10,64}'
    example: 'xoxp-{12:digit}-{12:digit}-{13:digit}-{32:hex}'
  - id: slack-app-token
    title: Slack app-level token
    anchors: [xapp-]
    regex: 'xapp-\d-[A-Z\d]{8,16}-\d{6,16}-[[:alnum:]]{32,128}'
    example: 'xapp-1-A{10:base32}-{13:digit}-{64:hex}'
  - id: slack-webhook
    title: Slack webhook URL
    anchors: [hooks.slack.com/services/]
    regex: 'hooks\.slack\.com/services/(T[A-Z\d]{6,14}/B[A-Z\d]{6,14}/[[:alnum:]]{24})'
    example: 'https://hooks.slack.com/services/T{10:base32}/B{10:base32}/{24:alnum}'
    published: true
  - id: stripe-live-key
    title: Stripe live key
    anchors: [sk_live_, rk_live_]
    regex: '[sr]k_live_[[:alnum:]]{24,247}'
    example: 'sk_live_{99:alnum}'
    fenced: true

  # Keys and passwords
  - id: private-key
    title: private key
    anchors: ['-----BEGIN ']
    # The armour line, any header lines, and then the key itself. Line ends may be escaped, as in
    # JSON, and lines may be quoted one by one, as in source.
    regex: >-
      (?x) -----BEGIN[ ] (?:[A-Z\d]{1,12}[ ]){0,2} PRIVATE[ ]KEY (?:[ ]BLOCK)? -----
      (?: [\s"',+] | \\[rn] | [[:alpha:]-]{1,32}:[ ][^\n\\]{0,200}+ ){0,200}+
      ( [[:alnum:]+/]{40} (?: [[:alnum:]+/=]++ | (?:\s|\\[rn])++ (?=[[:alnum:]+/=]) )*+ )
    example: "{5:dash}BEGIN PRIVATE KEY{5:dash}\n{64:base64}\n{64:base64}\n{5:dash}END PRIVATE KEY{5:dash}"
    published: true
  - id: age-secret-key
    title: age secret key
    anchors: [AGE-SECRET-KEY-1]
    regex: 'AGE-SECRET-KEY-1[A-Z\d]{58}'
    example: 'AGE-SECRET-KEY-1{58:base32}'
    published: true
  - id: url-password
    title: password in a URL
    anchors: ['://']
    regex: '(?<=[[:alnum:]])://[\w.%+~$@-]{0,128}+:([^\x00-\x20\x7f-\xff/?#"''`<>\\]{1,256})@[[:alnum:]\[$]'
    example: 'postgres://app:{20:alnum}@db.internal/app'
    chosen: true
    published: true

  # In captured traffic alone
  - id: http-credential
    title: credential in an HTTP field
    anchors: ['uthorization: ', 'api-key: ', 'Api-Key: ', 'API-Key: ']
    regex: '[\w-]{7,12}: (?i:(?:bearer|basic|token) )?+([\w.~+/=-]{8,4096}+)\r?\n'
    example: "Authorization: Bearer {32:alnum}\r\n"
    chosen: true
    on_wire: true
