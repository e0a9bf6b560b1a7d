package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.calls.PassHttpClient;
import java.net.http.HttpClient;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.client.RestClientCustomizer;
import org.springframework.boot.web.client.RestTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

/** Adds the header to clients that come from Boot's builders, and to clients that are beans. */
@ConditionalOnProperty(name = "fleetpoint.calls.enabled", matchIfMissing = true)
@Configuration(proxyBeanMethods = false)
final class CallWiring {
    private CallWiring() {}

    @Bean
    static BeanPostProcessor fleetpointHttpClients(ObjectProvider<Fleetpoint> agent) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof HttpClient client ? PassHttpClient.wrap(agent.getObject(), client) : bean;
            }
        };
    }

    @ConditionalOnClass(RestClient.class)
    @Configuration(proxyBeanMethods = false)
    static class Rest {
        @Bean
        RestClientCustomizer fleetpointRestClient(Fleetpoint agent) {
            return builder -> builder.requestInitializer(new PassInitializer(agent));
        }

        @Bean
        RestTemplateCustomizer fleetpointRestTemplate(Fleetpoint agent) {
            return template -> template.getClientHttpRequestInitializers().add(new PassInitializer(agent));
        }

        @Bean
        static BeanPostProcessor fleetpointRestBeans(ObjectProvider<Fleetpoint> agent) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof RestTemplate template) {
                        template.getClientHttpRequestInitializers().add(new PassInitializer(agent.getObject()));
                    }
                    return bean instanceof RestClient client
                            ? client.mutate()
                                    .requestInitializer(new PassInitializer(agent.getObject()))
                                    .build()
                            : bean;
                }
            };
        }
    }
}
