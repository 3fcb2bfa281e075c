"""Much-used packages, and the names that are one slip away from theirs."""

from collections.abc import Collection


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each list also has the real packages that are one slip from another in it.
PYTHON = _names("""
    aiofiles aiohttp alembic anthropic anyio asyncpg attrs bcrypt beautifulsoup4 black boto boto3
    botocore cattrs celery certifi cffi charset-normalizer click colorama coverage cryptography
    cython django djangorestframework docutils fastai fastapi flake8 flask gevent
    grequests grpcio gunicorn httpcore httpcore2 httpx2 httpx2 huggingface-hub hypothesis isort
    jinja2 jsonschema keras langchain markdown markdown2 markupsafe matplotlib mysqlclient networkx
    numba numpy openai opencv-python openpyxl packaging pandas paramiko pillow playwright plotly
    polars protobuf psutil psycopg psycopg2 psycopg2-binary pyaml pyarrow pycryptodome pycryptodomex
    pydantic pygame pygments pyjwt pylint pymongo pymssql pymysql pyopenssl pytest python-dateutil
    python-dotenv pyyaml redis requests scapy scikit-learn scipy scrapy seaborn selenium setuptools
    simplejson sphinx sqlalchemy starlette streamlit sympy tensorflow tomli tomlkit torch
    torchvision tornado transformers typer typing-extensions urllib3 usort uvicorn virtualenv
    websockets werkzeug wheel
""")
NODE = _names("""
    angular async autoprefixer axios bcrypt bcryptjs bluebird body-parser bootstrap chalk cheerio
    chokidar classnames color colord colors commander cookie-parser core-js cross-env cross-spawn
    cypress date-fns dayjs debug discord.js dotenv electron esbuild eslint ethers express fastify
    fs-extra gaxios graphql helmet husky inquirer ioredis jquery js-yaml jsdom jsonwebtoken lodash
    marked minimist mocha moment mongodb mongoose morgan mssql multer mysql mysql2 nanoid node-fetch
    nodemailer nodemon openai passport playwright postcss preact prettier prisma puppeteer react
    react-dom react-dnd react-redux react-router react-router-dom redis redux request rimraf rollup
    semver sequelize sharp socket.io sqlite sqlite3 supertest svelte tailwindcss ts-node tslib
    tslint typescript underscore vitest webpack winston yargs
""")
BUILDS_ON_INSTALL = _names("""
    @parcel/watcher @prisma/client @prisma/engines @swc/core @tailwindcss/oxide bcrypt
    better-sqlite3 core-js cypress electron esbuild fsevents msw prisma protobufjs puppeteer sharp
    sqlite3 unrs-resolver
""")
_SHORTEST = 5


def mistaken_for(name: str, popular: Collection[str]) -> str | None:
    if name in popular or len(name) < _SHORTEST:
        return None
    return min((each for each in popular if _is_one_slip(name, each)), default=None)


def _is_one_slip(one: str, other: str) -> bool:
    """A character added, dropped or changed, or two that have changed places."""
    if abs(len(one) - len(other)) > 1:
        return False
    same = 0
    while one[same : same + 1] == other[same : same + 1] != "":
        same += 1
    a, b = one[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
