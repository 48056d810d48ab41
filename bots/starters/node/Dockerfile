FROM node:22-slim
WORKDIR /bot

COPY package*.json ./
RUN npm install --omit=dev --no-audit --no-fund

COPY --chown=node . .
USER node
ENV HOST=0.0.0.0 PORT=50051
EXPOSE 50051
CMD ["node", "bot.js"]
