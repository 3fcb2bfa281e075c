# Mattermost Team Edition for Helix. docs/deployment.md is the guide.
# Helix itself runs on the host, with a database of its own.
name: mattermost

services:
  mattermost:
    image: mattermost/mattermost-team-edition:11.7.14
    restart: unless-stopped
    security_opt: ["no-new-privileges:true"]
    depends_on:
      postgres:
        condition: service_healthy
    ports:
      # Docker's published ports bypass the host's firewall, and the first visitor becomes the admin.
      - "127.0.0.1:8065:8065"
    environment:
      MM_SERVICESETTINGS_SITEURL: ${SITE_URL:?set it in .env to the address that people will open}
      MM_SQLSETTINGS_DRIVERNAME: postgres
      MM_SQLSETTINGS_DATASOURCE: postgres://mattermost:${POSTGRES_PASSWORD:?set it in .env}@postgres/mattermost?sslmode=disable
      # What `helix init` needs.
      MM_SERVICESETTINGS_ENABLEBOTACCOUNTCREATION: "true"
      MM_SERVICESETTINGS_ENABLEUSERACCESSTOKENS: "true"
      MM_PLUGINSETTINGS_ENABLEUPLOADS: "true"
      # This replaces the whole list, so a plugin that you want must be named here too.
      MM_PLUGINSETTINGS_PLUGINSTATES: '{"helix": {"Enable": true}, "com.mattermost.calls": {"Enable": false}, "mattermost-ai": {"Enable": false}}'
      # Usage reports, crash reports, and the security check, which also sends user counts.
      MM_LOGSETTINGS_ENABLEDIAGNOSTICS: "false"
      MM_LOGSETTINGS_ENABLESENTRY: "false"
      MM_SERVICESETTINGS_ENABLESECURITYFIXALERT: "false"
    volumes:
      - config:/mattermost/config
      - data:/mattermost/data
      - logs:/mattermost/logs
      - plugins:/mattermost/plugins
      - client-plugins:/mattermost/client/plugins

  postgres:
    image: postgres:18.6-alpine
    restart: unless-stopped
    security_opt: ["no-new-privileges:true"]
    environment:
      POSTGRES_USER: mattermost
      POSTGRES_DB: mattermost
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      # Over TCP: the server that first sets up the database listens only on its socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=mattermost"]
      interval: 5s
      retries: 24
    volumes:
      - postgres:/var/lib/postgresql

volumes:
  config:
  data:
  logs:
  plugins:
  client-plugins:
  postgres:
